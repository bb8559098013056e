// What the answers have in common that do not come from Next: their headers, and a page that needs no script.
import type { ServerResponse } from "node:http";
import { html } from "hono/html";
import type { SourceAnswer } from "@/lib/sources/kind";

/** On every answer. A page replaces the policy with one that lets it load its own scripts and styles. */
export const SECURITY_HEADERS: Readonly<Record<string, string>> = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  // Stricter than this, and browsers would send `Origin: null`, which the CSRF check refuses.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

export const ANSWER_HEADERS: Readonly<Record<string, string>> = { ...SECURITY_HEADERS, "cache-control": "no-store" };

/** A body that is not text goes as JSON. */
export function answer(response: ServerResponse, { status, headers, body = "" }: SourceAnswer): void {
  const isText = typeof body === "string";
  const content = isText ? body : JSON.stringify(body);
  const type = content && { "content-type": isText ? "text/plain; charset=utf-8" : "application/json" };
  const length = status !== 204 && { "content-length": Buffer.byteLength(content) };
  response.writeHead(status, { ...ANSWER_HEADERS, ...type, ...headers, ...length }).end(content);
}

export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
};

/** `content` and `head` are written with hono's `html`, which escapes the text in them. */
export function plainPage(heading: string, content: unknown, head?: unknown): string {
  return String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
${head}
<title>${heading} · Tierhook</title>
<style>
  main { max-width: 26rem; margin: 18vh auto 0; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif }
  h1 { font-size: 1.375rem }
  blockquote { margin: 0; padding: .75rem 1rem; border: 1px solid GrayText; border-radius: .5rem; overflow-wrap: anywhere }
  button { width: 100%; height: 3.25rem; border: 0; border-radius: .5rem; font: inherit; background: CanvasText; color: Canvas }
</style>
<main>
<h1>${heading}</h1>
${content}
</main>
</html>`);
}
