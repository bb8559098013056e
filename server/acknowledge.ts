import type { RequestListener } from "node:http";
import { html } from "hono/html";
import type { Context } from "@/lib/base/context";
import { acknowledgeByLink, findLink } from "@/lib/controls/problems";
import { answer, PAGE_HEADERS, plainPage } from "./answer";
import { problemFor } from "./api/problem";

const HEADERS = {
  ...PAGE_HEADERS,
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
  async function pageFor(method: string, token: string): Promise<[page: AckPage, title?: string]> {
    if (!HEADERS.allow.split(", ").includes(method)) return [PAGES.method];
    const link = await findLink(ctx, token);
    if (!link) return [PAGES.unknown];
    return [PAGES[method === "POST" ? await acknowledgeByLink(ctx, link) : "asking"], link.title];
  }

  return async ({ method = "", url = "" }, response) => {
    const [path = ""] = url.split("?");
    const [page, title] = await pageFor(method, path.slice("/ack/".length)).catch((error): [AckPage] => {
      const { status } = problemFor(error, ctx.log);
      return [[status, "Nothing was acknowledged", "Tierhook cannot do this now. Try again shortly."]];
    });
    const [status, heading, text] = page;
    const quote = title && html`<blockquote>${title}</blockquote>`;
    const button = page === PAGES.asking && html`<form method="post"><button>Acknowledge</button></form>`;
    answer(response, { status, headers: HEADERS, body: plainPage(heading, html`${quote}<p>${text}</p>${button}`) });
  };
}
