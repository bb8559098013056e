// The peers' request: the same envelope and signature as Tierhook's, through undici's quickest interface.
import { createHmac } from "node:crypto";
import { Pool } from "undici";

export const IN_FLIGHT = 64;

export function createSend(url, secret) {
  const pool = new Pool(url, { connections: IN_FLIGHT });
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  return ({ target, event }) => {
    const now = Date.now();
    const delivery = { target, target_key: `global|${target}`, attempt: 1, sent_at: new Date(now).toISOString() };
    const body = JSON.stringify({ schema_version: 1, ...event, delivery });
    const timestamp = String(Math.floor(now / 1000));
    const signature = createHmac("sha256", key).update(`${event.event_id}.${timestamp}.${body}`).digest("base64");
    const headers = {
      "content-type": "application/json",
      "user-agent": "bench",
      "webhook-id": event.event_id,
      "webhook-timestamp": timestamp,
      "webhook-signature": `v1,${signature}`,
    };
    return new Promise((resolve, reject) => {
      pool.dispatch(
        { method: "POST", path: `/${target}`, headers, body },
        {
          onRequestStart() {},
          onResponseStart: (_controller, status) => status === 200 || reject(new Error(`HTTP ${status}`)),
          onResponseEnd: () => resolve(),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  };
}

/** Sends the jobs with `width` in flight. */
export async function sendAll(send, jobs, width) {
  let next = 0;
  const loop = async () => {
    while (next < jobs.length) await send(jobs[next++]);
  };
  await Promise.all(Array.from({ length: width }, loop));
}
