import { runJobStep } from "@/lib/controls/bulk/jobs";
import { startApp } from "./app";

/** A target on a loopback port that no test listens on, for tests that run no worker. */
export function target(name, fields = {}) {
  return { name, url: `http://127.0.0.1:9/${name}`, events: ["*"], ...fields };
}

export const ago = (seconds) => new Date(Date.now() - seconds * 1000);
export const DAY = 86400;

/** An app with these global targets, and ways to put rows straight into its outbox. */
export async function startOutbox(targets = [target("a"), target("b")], env = {}) {
  const app = await startApp(env);
  const { sql, ok } = app;
  await ok("PUT", "/api/webhooks", { targets });
  let count = 0;

  /** A lane's id, by key or by the name of a global target. */
  async function laneId(key) {
    const [lane] = await sql("select id from lanes where target_key in ($1, 'global|' || $1)", [key]);
    return String(lane.id);
  }

  async function insert(table, row) {
    const names = Object.keys(row);
    const places = names.map((_, index) => `$${index + 1}`);
    return (await sql(`insert into ${table} (${names}) values (${places}) returning *`, Object.values(row)))[0];
  }

  /** Stores an event with these columns, and deliveries with theirs. Gives the deliveries' ids. */
  async function seed(deliveries, event = {}) {
    const { seq, received_at } = await insert("events", {
      event_id: `e${++count}`,
      type: "sync.completed",
      occurred_at: new Date(),
      received_at: new Date(),
      deliveries: deliveries.length,
      routing_id: "none",
      source: "{}",
      scope: "{}",
      data: "{}",
      ...event,
    });
    for (const [slot, { lane = "a", state = "pending", ...columns }] of deliveries.entries()) {
      await insert(["pending", "retrying"].includes(state) ? "waiting_deliveries" : "finished_deliveries", {
        event_seq: seq,
        slot,
        lane_id: await laneId(lane),
        state,
        created_at: received_at,
        schema_version: 1,
        priority: false,
        ...(["retrying", "dead_letter", "discarded"].includes(state) && { category: "http_500", last_status: 500 }),
        ...columns,
      });
    }
    return deliveries.map((_, slot) => `${seq}-${slot}`);
  }

  /** Many events at once, each with one finished delivery. */
  async function seedFinished(events, { lane = "a", state = "dead_letter", at = new Date() } = {}) {
    await sql(
      `with made as (
         insert into events (event_id, type, occurred_at, received_at, deliveries, routing_id, source, scope, data)
         select gen_random_uuid(), 'sync.completed', $4, $4, 1, 'none', '{}', '{}', '{}' from generate_series(1, $1)
         returning seq)
       insert into finished_deliveries (event_seq, slot, lane_id, state, category, created_at, finished_at, schema_version, priority)
       select seq, 0, $2, $3, case $3 when 'dead_letter' then 'http_500' end, $4, $4, 1, false from made`,
      [events, await laneId(lane), state, at],
    );
  }

  async function setLane(key, columns) {
    const assignments = Object.keys(columns).map((name, index) => `${name} = $${index + 2}`);
    await sql(`update lanes set ${assignments} where id = $1`, [await laneId(key), ...Object.values(columns)]);
  }

  return {
    ...app,
    laneId,
    insert,
    seed,
    seedFinished,
    setLane,
    lane: async (key) => ok("GET", `/api/targets/${await laneId(key)}`),
    delivery: (id) => ok("GET", `/api/deliveries/${id}`),
    list: async (query = {}) => (await ok("GET", `/api/deliveries?${new URLSearchParams(query)}`)).items,
    totals: async () => (await ok("GET", "/api/status")).totals,
    async runJobs() {
      while (await runJobStep(app.ctx));
    },
  };
}

/** The columns of a lane whose breaker opened a minute ago. */
export function openBreaker() {
  return {
    breaker_failures: 10,
    breaker_opened_at: ago(60),
    next_probe_at: ago(-200),
    failed_tries: 10,
    failing_since: ago(90),
    last_attempt_at: ago(5),
    last_failure_at: ago(5),
    last_failure_category: "network_error",
    last_failure_code: "connection_refused",
  };
}
