/** A shell command that posts one event of this type. */
export function curlLine(origin: string, token: string, type: string): string {
  return [
    `curl ${shellWord(`${origin}/api/events`)}`,
    `-H ${shellWord(`Authorization: Bearer ${token}`)}`,
    `-H 'Content-Type: application/json'`,
    `-d ${shellWord(JSON.stringify({ event: type }))}`,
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
  ].join("\n");
}

function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
