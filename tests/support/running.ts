import { expect } from "vitest";
import { WHOLE_HISTORY } from "@/lib/queue/report";
import { startApp } from "./app";
import { targetsAt } from "./receiver";
import { startReceiver } from "./start-receiver";
import { startTestWorker } from "./worker";

/** `count` events of one type, with the ids `prefix0`, `prefix1`, … */
export function numbered(count, { prefix = "e", ...members } = {}) {
  return Array.from({ length: count }, (_, n) => ({ event: "file.uploaded", event_id: `${prefix}${n}`, ...members }));
}

export const idsOf = (events) => events.map(({ event_id }) => event_id);

/**
 * A server, a worker and a receiver, with global targets given as `{name: fields}`. Each takes every event
 * at the path `/<name>`, and retries quickly.
 */
export async function startRunning(targets = { hook: {} }, { respond = undefined, worker = true } = {}) {
  const app = await startApp();
  const running = worker ? await startTestWorker(app) : undefined;
  const receiver = await startReceiver(respond);

  const configure = (fieldsByName) =>
    app.ok("PUT", "/api/webhooks", {
      defaults: { retry_base_seconds: 0.02 },
      targets: targetsAt(receiver, fieldsByName),
    });
  await configure(targets);

  /** Every delivery's row, in the order of arrival. */
  const deliveries = (name?) =>
    app.sql(
      `select event_id, name, target_key, delivery.* from (
         select event_seq, slot, lane_id, state, attempts, last_status, category, error_code, history, due_at
         from waiting_deliveries union all
         select event_seq, slot, lane_id, state, attempts, last_status, category, error_code, ${WHOLE_HISTORY}, null
         from finished_deliveries) delivery
       join events on seq = event_seq join lanes on id = lane_id
       where $1::text is null or name = $1 order by event_seq, slot`,
      [name],
    );
  const states = async (name?) => (await deliveries(name)).map(({ state }) => state);

  return {
    ...app,
    worker: running,
    startWorker: () => startTestWorker(app),
    receiver,
    configure,
    deliveries,
    states,
    post: (events) => app.ok("POST", "/api/events", events),
    lane: async (name = "hook") => (await app.sql("select * from lanes where target_key = $1", [`global|${name}`]))[0],
    /** Waits until the deliveries are in exactly these states. */
    reaches: (expected, name?) => expect.poll(() => states(name)).toEqual(expected),
  };
}

/** Holds requests until the test lets them go. */
export function gate() {
  const waiting = [];
  let open = false;
  return {
    waiting,
    respond: () => (open ? 200 : new Promise((resolve) => waiting.push(resolve))),
    release(status = 200) {
      waiting.shift()(status);
    },
    open() {
      open = true;
      for (const resolve of waiting.splice(0)) resolve(200);
    },
  };
}
