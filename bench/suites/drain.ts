import { waitFor } from "../../tests/support/processes";
import { alternate, median, report, reportRatio } from "../figures";
import type { Database, Install, Lab, Peer, Scene } from "../lab";
import { configure, DEAD_TARGET, queue, seedDeadLane } from "../outbox";
import { jobs } from "../peers/events.js";
import { fillGraphile, fillPgBoss } from "../peers/queues.js";

const COUNT = 32_000;

/** Deliveries a second, from the first arrival to the last. */
async function rate(receiver: Peer, start: () => Promise<unknown>): Promise<number> {
  await receiver.ask({ expect: COUNT });
  const [{ seconds }] = await Promise.all([receiver.next(), start()]);
  return COUNT / seconds;
}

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

/** Queues a backlog and drains it with new worker processes, as each peer does. */
async function drainOutbox(outbox: Outbox, workers = 1): Promise<number> {
  const { database, install, receiver } = outbox;
  await queue(install, COUNT, outbox.queued);
  outbox.queued += COUNT;
  await database.rest();

  const started = Array.from({ length: workers }, () => install.start("worker"));
  const perSecond = await rate(receiver, () => Promise.all(started));
  const delivered = "select sum(count)::int as count from lane_tallies where state = 'delivered'";
  await waitFor(async () => (await database.sql(delivered))[0]?.count === outbox.queued, "all to be on record");
  for (const worker of await Promise.all(started)) await worker.stop();
  return perSecond;
}

function drainPeer(lab: Lab, name: string, fill: (url: string, jobs: object[]) => Promise<void>): Promise<number> {
  return lab.scene(async (scene) => {
    const database = await scene.database();
    const receiver = await scene.peer("receiver");
    await fill(database.url, jobs(COUNT));
    await database.rest();
    return rate(receiver, () => scene.peer(name, database.url, receiver.url));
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
