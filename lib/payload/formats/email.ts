import { aroundAddresses, linkLines } from "../links";
import type { Message } from "../messages/message";
import { service } from "./format";

const ACCENTS = { urgent: "#b91c1c", problem: "#b45309", good: "#15803d", info: "#71717a", quiet: "#d4d4d8" };

export const email = service({
  label: "Email",
  description: "A mail, sent through your provider's server or your own.",
  url_example: "smtp://smtp.example.com:587",
  url_hint: "`smtp://host:587` uses STARTTLS, and `smtps://host:465` has TLS from the start.",
  questions: {
    ask: {
      host: {
        label: "Mail server",
        example: "smtp.example.com",
        hint: "Your provider calls it the outgoing or SMTP server.",
      },
      port: { label: "Port", example: "587", optional: true, hint: "465 has TLS from the start. Others use STARTTLS." },
      from: { label: "From", example: "nas@example.com", path: "email.from" },
      to: { label: "To", example: "me@example.com", hint: "Put commas between several.", path: "email.to" },
    },
    write({ host = "", port, from, to = "" }) {
      const [, server, typedPort = port || "587"] = /^(.*?)(?::(\d+))?$/.exec(host) ?? [];
      const url = server ? `${typedPort === "465" ? "smtps" : "smtp"}://${server}:${typedPort}` : "";
      return { url, email: { from, to: to.split(/[\s,;]+/).filter(Boolean) } };
    },
    read({ url, email }) {
      const [, secure, host, port = secure ? "465" : "25"] = /^smtp(s?):\/\/([^/?#@:]+)(?::(\d+))?\/?$/.exec(url) ?? [];
      const { from = "", to = [] } = (email ?? {}) as { from?: string; to?: string[] };
      return host && Boolean(secure) === (port === "465") ? { host, port, from, to: to.join(", ") } : undefined;
    },
  },
  shows: { auth: { mode: "basic" } },
  urlProblem: (url) =>
    /^smtps?:/i.test(url) ? undefined : "A mail needs a mail server's URL, such as smtp://smtp.example.com:587.",
  render(url, message, sendId) {
    const { title, body, level } = message;
    const ending = linkLines(message);
    return {
      url,
      contentType: "text/plain; charset=utf-8",
      body: ending ? `${body}\n${ending}` : body,
      mail: { id: sendId, subject: title, html: page(message), urgent: level === "urgent" },
    };
  },
});

/** No image, and no colour for text or ground, so that it reads the same in a dark mail program. */
function page({ title, body, level, link, acknowledge }: Message): string {
  return [
    '<!doctype html><html><body style="font-family:system-ui,sans-serif;line-height:1.5">',
    `<div style="max-width:40em;border-left:4px solid ${ACCENTS[level]};padding-left:1em">`,
    `<h1 style="font-size:1.15em">${asText(title)}</h1>`,
    `<p>${aroundAddresses(body, asText, anchor).replaceAll("\n", "<br>\n")}</p>`,
    ...(link ? [`<p>${anchor(link)}</p>`] : []),
    ...(acknowledge ? [`<p><b>${anchor(acknowledge, "Acknowledge")}</b></p>`] : []),
    "</div></body></html>",
  ].join("\n");
}

function anchor(address: string, label = address): string {
  return `<a href="${asText(address)}">${asText(label)}</a>`;
}

function asText(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
