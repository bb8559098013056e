import { shellQuote } from "@/lib/base/shell-quote";

/** A shell command that posts one event of this type. */
export function curlLine(origin: string, token: string, type: string): string {
  return [
    `curl ${shellQuote(`${origin}/api/events`)}`,
    `-H ${shellQuote(`Authorization: Bearer ${token}`)}`,
    `-H 'Content-Type: application/json'`,
    `-d ${shellQuote(JSON.stringify({ event: type }))}`,
  ].join(" \\\n  ");
}

/** What makes the cloud-drive-sync daemon hand all its events to this server. */
export function daemonBlock(origin: string, token: string): string {
  return [
    "[[webhooks.targets]]",
    "define = true",
    'name = "tierhook"',
    `url = "${origin}/api/events"`,
    'events = ["*"]',
    `auth = { mode = "bearer", token = "${token}" }`,
    // The daemon's queue is in memory, and its own few attempts do not outlast a restart of Tierhook.
    "max_attempts = 10",
  ].join("\n");
}
