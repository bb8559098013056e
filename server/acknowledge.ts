import type { RequestListener } from "node:http";
import { html } from "hono/html";
import type { Context } from "@/lib/base/context";
import { acknowledgeByLink, findLink } from "@/lib/controls/problems";
import { problemFor } from "./api/problem";
import { SECURITY_HEADERS } from "./security-headers";

const HEADERS = {
  ...SECURITY_HEADERS,
  "content-type": "text/html; charset=utf-8",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  // The button in ntfy's web app posts from ntfy's origin, and reports a failure unless it may read the answer.
  "access-control-allow-origin": "*",
  allow: "GET, HEAD, POST",
};

const PAGES = {
  asking: [200, "Do you know of this?", "Acknowledging it stops the reminders. You still hear when it ends."],
  acknowledged: [200, "Acknowledged", "The reminders stop. You still hear when it ends."],
  over: [200, "Nothing to acknowledge", "This is no longer open."],
  worse: [409, "Not all is acknowledged", "Something has become urgent since. Use the link in its newer message."],
  unknown: [
    404,
    "This link does not work",
    "It is incomplete, or no longer valid. Tierhook's dashboard can acknowledge too.",
  ],
  method: [405, "This link does not work that way", "Open it in a browser."],
} as const;
type AckPage = readonly [status: number, heading: string, text: string];

/** `/ack/<token>`, which needs no session and no script. A GET changes nothing, since mail scanners fetch links. */
export function createAcknowledgeListener(ctx: Context): RequestListener {
  async function answer(method: string, token: string): Promise<[page: AckPage, title?: string]> {
    if (!HEADERS.allow.split(", ").includes(method)) return [PAGES.method];
    const link = await findLink(ctx, token);
    if (!link) return [PAGES.unknown];
    return [PAGES[method === "POST" ? await acknowledgeByLink(ctx, link) : "asking"], link.title];
  }

  return async ({ method = "", url = "" }, response) => {
    const [path = ""] = url.split("?");
    const [page, title] = await answer(method, path.slice("/ack/".length)).catch((error): [AckPage] => [
      [
        problemFor(error, ctx.log).status,
        "Nothing was acknowledged",
        "Tierhook cannot do this now. Try again shortly.",
      ],
    ]);
    response.writeHead(page[0], HEADERS).end(String(render(page, title)));
  };
}

function render(page: AckPage, title?: string): unknown {
  const [, heading, text] = page;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>${heading} · Tierhook</title>
<style>
  main { max-width: 26rem; margin: 18vh auto 0; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif }
  h1 { font-size: 1.375rem }
  blockquote { margin: 0; padding: .75rem 1rem; border: 1px solid GrayText; border-radius: .5rem; overflow-wrap: anywhere }
  button { width: 100%; height: 3.25rem; border: 0; border-radius: .5rem; font: inherit; background: CanvasText; color: Canvas }
</style>
<main>
<h1>${heading}</h1>
${title && html`<blockquote>${title}</blockquote>`}
<p>${text}</p>
${page === PAGES.asking && html`<form method="post"><button>Acknowledge</button></form>`}
</main>
</html>`;
}
