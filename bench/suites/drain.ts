import { waitFor } from "../../tests/support/processes";
import { alternate, median, report, reportRatio } from "../figures";
import type { Lab, Scene } from "../lab";
import { DEAD_TARGET, queue, seedDeadLane } from "../outbox";
import { openNoDatabase, openQueue, openTierhook, type Sender, warmRate } from "../senders";

const COUNT = 32_000;

export const drain = (lab: Lab, rounds: number): Promise<void> => compare(lab, rounds, COUNT);
export const backlog = (lab: Lab, rounds: number): Promise<void> => compare(lab, rounds, 10 * COUNT);

async function compare(lab: Lab, rounds: number, size: number): Promise<void> {
  const timed = (open: (scene: Scene) => Promise<Sender>) => () =>
    lab.scene(async (scene) => warmRate(await open(scene), size));
  const rates = await alternate(rounds, {
    Tierhook: timed(openTierhook),
    "graphile-worker": timed((scene) => openQueue(scene, "graphile", size)),
    "pg-boss": timed((scene) => openQueue(scene, "pg-boss", size)),
    "undici with no database": timed(openNoDatabase),
  });
  for (const [name, values] of Object.entries(rates)) report(name, values, "a second");
  const [faster = []] = [rates["graphile-worker"], rates["pg-boss"]].sort((a, b) => median(b) - median(a));
  reportRatio("Tierhook to the faster peer", rates.Tierhook, faster);
  reportRatio("Tierhook to undici with no database", rates.Tierhook, rates["undici with no database"]);
}

export function isolation(lab: Lab, rounds: number): Promise<void> {
  return lab.scene(async (scene) => {
    const idle = Array.from({ length: 1000 }, (_, n) => ({ ...DEAD_TARGET, name: `idle-${n}` }));
    const plain = await openTierhook(scene);
    const beside = { dead: await openTierhook(scene, [DEAD_TARGET]), idle: await openTierhook(scene, idle) };
    await seedDeadLane(beside.dead.database, 1_000_000);

    const rates = await alternate(rounds, {
      plain: () => warmRate(plain, COUNT),
      dead: () => warmRate(beside.dead, COUNT),
      idle: () => warmRate(beside.idle, COUNT),
    });
    report("alone", rates.plain, "a second");
    reportRatio("with 1,000,000 waiting in a dead lane", rates.dead, rates.plain);
    reportRatio("with 1,000 idle lanes", rates.idle, rates.plain);
  });
}

export function workers(lab: Lab): Promise<void> {
  return lab.scene(async (scene) => {
    const { database, install, receiver } = await openTierhook(scene);
    await install.start("worker");
    const shares = "select count(*)::int as lanes from lanes where worker_id is not null group by worker_id";
    await waitFor(
      async () =>
        (await database.sql(shares)).every(({ lanes }, _, all) => lanes === 16 / all.length && all.length === 2),
      "a fair share",
    );
    await receiver.ask({ expect: COUNT });
    const [{ seconds }] = await Promise.all([receiver.next(), queue(install, COUNT)]);
    report("ingest and two workers at once", [COUNT / seconds], "a second");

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
