import type { Database, Install } from "./lab";
import { job, jobs, SECRET, TARGETS } from "./peers/events.js";

/** The 16 signed targets, each with an event type of its own, and any `more`. */
export async function configure(install: Install, receiverUrl: string, more: object[] = []): Promise<void> {
  for (const name of TARGETS) await install.call("POST", "/api/event-types", { type: `bench.${name}` });
  const targets = TARGETS.map((name) => ({
    name,
    url: `${receiverUrl}/${name}`,
    events: [`bench.${name}`],
    concurrency: 4,
    signature: { scheme: "standard", secret: SECRET },
  }));
  await install.ok("PUT", "/api/webhooks", { targets: [...targets, ...more] });
}

/** Queues deliveries the ordinary way, through ingest. */
export async function queue(install: Install, count: number, from = 0): Promise<void> {
  for (let done = 0; done < count; done += 1000) {
    const events = jobs(Math.min(1000, count - done), from + done).map(({ event }) => event);
    await install.ok("POST", "/api/events", events);
  }
}

/** A target on a port that refuses connections. */
export const DEAD_TARGET = { name: "dead", url: "http://127.0.0.1:1/", events: ["file.moved"] };

/** Writes events straight to the table, which is several times quicker than ingest for a million. */
async function seedEvents(database: Database, count: number, type: string): Promise<void> {
  const { source, scope, data } = job(0).event;
  await database.sql(
    "insert into routings values ('seeded', '{\"passed_over\":[],\"notes\":[]}') on conflict do nothing",
  );
  await database.sql(
    `insert into events (event_id, type, occurred_at, received_at, deliveries, routing_id, pair_uid,
                         account_provider, account_email, source, scope, data)
     select 'seeded-' || n, ${type}, at, at, 1, 'seeded', $2, 'gdrive', 'work@example.com', $3, $4, $5
     from generate_series(1, $1::int) n, lateral (select now() - (1 - n::float8 / $1::int) * interval '1 day') as t (at)`,
    [count, scope.pair_id, JSON.stringify(source), JSON.stringify(scope), JSON.stringify(data)],
  );
}

export async function seedDeadLane(database: Database, count: number): Promise<void> {
  await seedEvents(database, count, "'file.moved'");
  await database.sql(
    `insert into waiting_deliveries (event_seq, slot, lane_id, schema_version, priority, created_at, due_at, aged_from)
     select seq, 1, (select id from lanes where name = 'dead'), 1, false, received_at, received_at, received_at
     from events where routing_id = 'seeded'`,
  );
}

/** Over the 16 lanes: 80 % delivered, 10 % dead letters and 10 % waiting. */
export async function seedHistory(database: Database, count: number): Promise<void> {
  await seedEvents(database, count, "'bench.target-' || n % 16");
  const seeded = `from (select seq, received_at, seq / 16 % 10 as tenth, (select min(id) from lanes) + seq % 16 as lane
                        from events) seeded`;
  await database.sql(
    `insert into finished_deliveries (event_seq, slot, lane_id, schema_version, priority, created_at, finished_at,
                                      attempts, state, last_status, category)
     select seq, 1, lane, 1, false, received_at, received_at, 1, case tenth when 1 then 'dead_letter' else 'delivered' end,
            case tenth when 1 then 500 else 200 end, case tenth when 1 then 'http_500' end
     ${seeded} where tenth > 0;
     insert into waiting_deliveries (event_seq, slot, lane_id, schema_version, priority, created_at, due_at)
     select seq, 1, lane, 1, false, received_at, received_at ${seeded} where tenth = 0`,
  );
}
