import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { waitFor } from "../../tests/support/processes";
import { alternate, median, report, reportRatio } from "../figures";
import type { Database, Install, Lab, Peer, Scene } from "../lab";
import { configure, DEAD_TARGET, queue, seedDeadLane } from "../outbox";
import { jobs } from "../peers/events.js";
import { fillGraphile, fillPgBoss } from "../peers/queues.js";

const COUNT = 32_000;

/**
 * Deliveries a second, from when the sender is up until all have arrived and `unfinished`, a query, finds no row.
 * A queue that fetches and completes in large batches does much of its work before the first arrival and after the last.
 */
async function rate(
  receiver: Peer,
  start: () => Promise<unknown>,
  queue?: [Database, unfinished: string],
): Promise<number> {
  const client = queue && new pg.Client(queue[0].url);
  await client?.connect();
  await receiver.ask({ expect: COUNT });
  const arrived = receiver.next().then(({ seconds }) => performance.now() - seconds * 1000);
  const [firstArrival, up] = await Promise.all([arrived, start().then(() => performance.now())]);
  while (queue && (await client?.query(`${queue[1]} limit 1`))?.rowCount) await sleep(5);
  const seconds = (performance.now() - Math.min(up, firstArrival)) / 1000;
  await client?.end();
  return COUNT / seconds;
}

const UNFINISHED = {
  tierhook: `select from tierhook.lane_tallies join tierhook.lanes on id = lane_id
             where name <> 'dead' and lane_tallies.state = 'pending' having sum(count) > 0`,
  graphile: "select from graphile_worker._private_jobs",
  "pg-boss": "select from pgboss.job where state < 'completed'",
};

interface Outbox {
  database: Database;
  install: Install;
  receiver: Peer;
  queued: number;
}

async function openOutbox(scene: Scene, more: object[] = []): Promise<Outbox> {
  const database = await scene.database();
  const install = await scene.tierhook(database);
  const receiver = await scene.peer("receiver");
  await install.start("web");
  await configure(install, receiver.url, more);
  return { database, install, receiver, queued: 0 };
}

/** Queues a backlog and drains it with a new worker process, as each peer does. */
async function drainOutbox(outbox: Outbox): Promise<number> {
  const { database, install, receiver } = outbox;
  await queue(install, COUNT, outbox.queued);
  outbox.queued += COUNT;
  await database.rest();

  let worker: Awaited<ReturnType<Install["start"]>> | undefined;
  const start = async (): Promise<void> => {
    worker = await install.start("worker");
  };
  const perSecond = await rate(receiver, start, [database, UNFINISHED.tierhook]);
  await worker?.stop();
  return perSecond;
}

function drainPeer(
  lab: Lab,
  name: "graphile" | "pg-boss",
  fill: (url: string, jobs: object[]) => Promise<void>,
): Promise<number> {
  return lab.scene(async (scene) => {
    const database = await scene.database();
    const receiver = await scene.peer("receiver");
    await fill(database.url, jobs(COUNT));
    await database.rest();
    return rate(receiver, () => scene.peer(name, database.url, receiver.url), [database, UNFINISHED[name]]);
  });
}

export async function drain(lab: Lab, rounds: number): Promise<void> {
  const rates = await alternate(rounds, {
    Tierhook: () => lab.scene(async (scene) => drainOutbox(await openOutbox(scene))),
    "graphile-worker": () => drainPeer(lab, "graphile", fillGraphile),
    "pg-boss": () => drainPeer(lab, "pg-boss", fillPgBoss),
    "undici with no database": () =>
      lab.scene(async (scene) => {
        const receiver = await scene.peer("receiver");
        return rate(receiver, () => scene.peer("no-database", String(COUNT), receiver.url));
      }),
  });
  for (const [name, values] of Object.entries(rates)) report(name, values, "a second");
  const [faster = []] = [rates["graphile-worker"], rates["pg-boss"]].sort((a, b) => median(b) - median(a));
  reportRatio("Tierhook to the faster peer", rates.Tierhook, faster);
  reportRatio("Tierhook to undici with no database", rates.Tierhook, rates["undici with no database"]);
}

export function isolation(lab: Lab, rounds: number): Promise<void> {
  return lab.scene(async (scene) => {
    const idle = Array.from({ length: 1000 }, (_, n) => ({ ...DEAD_TARGET, name: `idle-${n}` }));
    const plain = await openOutbox(scene);
    const beside = { dead: await openOutbox(scene, [DEAD_TARGET]), idle: await openOutbox(scene, idle) };
    await seedDeadLane(beside.dead.database, 1_000_000);

    const rates = await alternate(rounds, {
      plain: () => drainOutbox(plain),
      dead: () => drainOutbox(beside.dead),
      idle: () => drainOutbox(beside.idle),
    });
    report("alone", rates.plain, "a second");
    reportRatio("with 1,000,000 waiting in a dead lane", rates.dead, rates.plain);
    reportRatio("with 1,000 idle lanes", rates.idle, rates.plain);
  });
}

export function workers(lab: Lab): Promise<void> {
  return lab.scene(async (scene) => {
    const { database, install, receiver } = await openOutbox(scene);
    await Promise.all([install.start("worker"), install.start("worker")]);
    const shares = "select count(*)::int as lanes from lanes where worker_id is not null group by worker_id";
    await waitFor(
      async () =>
        (await database.sql(shares)).every(({ lanes }, _, all) => lanes === 16 / all.length && all.length === 2),
      "a fair share",
    );
    report("ingest and two workers at once", [await rate(receiver, () => queue(install, COUNT))], "a second");

    await waitFor(async () => (await database.sql("select from waiting_deliveries limit 1")).length === 0, "the end");
    const sent = await database.sql(
      `select count(distinct lanes.id)::int as lanes, count(*)::int as sent
       from finished_deliveries join lanes on lanes.id = lane_id group by worker_id`,
    );
    for (const [n, share] of sent.entries())
      report(`worker ${n + 1}, with ${share.lanes} lanes`, [share.sent ?? 0], "sent");
    for (const table of ["events", "finished_deliveries"]) {
      const [size] = await database.sql("select pg_total_relation_size($1::regclass) as bytes", [table]);
      report(`on disk in ${table}, with indexes`, [Number(size?.bytes) / COUNT], "bytes a row");
    }
  });
}
