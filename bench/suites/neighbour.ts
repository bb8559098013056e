import pg from "pg";
import { waitFor } from "../../tests/support/processes";
import { alternate, report, reportRatio } from "../figures";
import type { Database, Lab, Scene } from "../lab";
import { configure, queue } from "../outbox";

const COUNT = Number(process.env.BENCH_BACKLOG ?? 500_000);
const TABLES = ["waiting_deliveries", "lanes", "lane_stats", "lane_tallies"];

interface Backlog {
  /** The fields of one target that takes all events, in place of the sixteen. */
  only?: object;
  /** SQL that changes each delivery. */
  set?: string;
}

/** Each is read from the database in a way of its own. */
const BACKLOGS: Record<string, Backlog> = {
  "16 lanes": {},
  "one ordered lane": { only: { ordered: true } },
  "one lane of retries": { only: { concurrency: 16 }, set: "state = 'retrying'" },
  "one lane of priority events": { only: { concurrency: 16 }, set: "priority = true" },
};

async function buffersByTable(database: Database): Promise<number[]> {
  const rows = await database.sql(
    `select (heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read)::float8 as buffers
     from unnest($1::text[]) with ordinality as wanted (relname, n) join pg_statio_user_tables using (relname) order by n`,
    [TABLES],
  );
  return rows.map(({ buffers = 0 }) => buffers);
}

async function drainOnce(
  scene: Scene,
  { only, set }: Backlog,
  isOpen: boolean,
): Promise<{ rate: number; buffers: number[] }> {
  const database = await scene.database();
  const install = await scene.tierhook(database);
  const receiver = await scene.peer("receiver");
  const web = await install.start("web");
  await configure(install, receiver.url);
  const target = { name: "only", url: receiver.url, events: ["bench.*"], ...only };
  if (only) await install.ok("PUT", "/api/webhooks", { targets: [target] });
  await queue(install, COUNT);
  await web.stop();
  if (set) await database.sql(`update waiting_deliveries set ${set}`);
  await database.rest();
  const before = await buffersByTable(database);

  const other = new pg.Client(database.url);
  await other.connect();
  scene.defer(() => other.end());
  if (isOpen) await other.query("begin isolation level repeatable read; select pg_current_xact_id()");
  await receiver.ask({ expect: COUNT });
  const [{ seconds }, worker] = await Promise.all([receiver.next(), install.start("worker")]);
  await worker.stop();

  // A connection has added its figures to the statistics once it is gone.
  const connected = "select from pg_stat_activity where application_name = 'tierhook' and datname = current_database()";
  await waitFor(async () => (await database.sql(connected)).length <= 1, "the worker's connections to end");
  const after = await buffersByTable(database);
  return { rate: COUNT / seconds, buffers: after.map((count, n) => (count - (before[n] ?? 0)) / COUNT) };
}

/** While someone's transaction is open, PostgreSQL keeps every row that was deleted or updated since it began. */
export async function neighbour(lab: Lab, rounds: number): Promise<void> {
  for (const [name, backlog] of Object.entries(BACKLOGS)) {
    console.log(`  ${name}`);
    await compare(lab, rounds, backlog);
  }
}

async function compare(lab: Lab, rounds: number, backlog: Backlog): Promise<void> {
  const results = await alternate(rounds, {
    alone: () => lab.scene((scene) => drainOnce(scene, backlog, false)),
    "beside an open transaction": () => lab.scene((scene) => drainOnce(scene, backlog, true)),
  });
  const [alone = [], beside = []] = Object.values(results).map((drains) => drains.map(({ rate }) => rate));
  for (const [name, drains] of Object.entries(results)) {
    report(name, name === "alone" ? alone : beside, "a second");
    for (const [n, table] of TABLES.entries()) {
      const touched = drains.map(({ buffers }) => buffers[n] ?? 0);
      report(`  in ${table}`, touched, "buffers a delivery");
    }
  }
  reportRatio("beside an open transaction to alone", beside, alone);
}
