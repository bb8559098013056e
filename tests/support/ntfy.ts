import { startReceiver } from "./start-receiver";

/** Answers as ntfy does by default: a burst of 60 requests, then one in 5 s, and 429 with no Retry-After past that. */
export async function startNtfy() {
  const ntfy = { messages: [], refused: 0, down: false, url: "" };
  let [tokens, at] = [60, Date.now()];
  const { url } = await startReceiver((request) => {
    if (ntfy.down) return 503;
    [tokens, at] = [Math.min(60, tokens + (request.at - at) / 5000), request.at];
    if (tokens < 1) {
      ntfy.refused++;
      return 429;
    }
    tokens--;
    if (Buffer.byteLength(request.json.message) > 4096) return 413;
    ntfy.messages.push({ ...request.json, id: request.id, at });
    return 200;
  });
  return Object.assign(ntfy, { url, titles: () => ntfy.messages.map(({ title }) => title) });
}
