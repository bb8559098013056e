// The contenders of a drain. Each is one process that stays up, and waits while its queue is filled.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Database, Install, Peer, Scene } from "./lab";
import { configure, queue } from "./outbox";
import { jobs } from "./peers/events.js";
import { fillGraphile, fillPgBoss } from "./peers/queues.js";

export interface Sender {
  receiver: Peer;
  /** Stops sending, and queues this many. */
  fill(count: number): Promise<void>;
  start(): Promise<unknown>;
  /** A query that finds a row until the last result is stored. */
  unfinished?: [Database, string];
}

const WARM_UP = 16_000;
const TIMED_SECONDS = 10;

/** Deliveries a second of a warm sender, over as many backlogs of this size as take ten seconds. */
export async function warmRate(sender: Sender, backlog: number): Promise<number> {
  await timeDrain(sender, WARM_UP);
  let [sent, seconds] = [0, 0];
  for (; seconds < TIMED_SECONDS; sent += backlog) seconds += await timeDrain(sender, backlog);
  return sent / seconds;
}

/** A queue that fetches and completes in large batches works before the first arrival and after the last, so both count. */
async function timeDrain({ receiver, fill, start, unfinished }: Sender, count: number): Promise<number> {
  await fill(count);
  await unfinished?.[0].rest();
  const client = unfinished && new pg.Client(unfinished[0].url);
  await client?.connect();
  await receiver.ask({ expect: count });
  const arrived = receiver.next().then(({ seconds }) => performance.now() - seconds * 1000);
  const [firstArrival, started] = await Promise.all([arrived, start().then(() => performance.now())]);
  while ((await client?.query(`${unfinished?.[1]} limit 1`))?.rowCount) await sleep(5);
  const seconds = (performance.now() - Math.min(started, firstArrival)) / 1000;
  await client?.end();
  return seconds;
}

export async function openTierhook(
  scene: Scene,
  moreTargets: object[] = [],
): Promise<Sender & { database: Database; install: Install }> {
  const database = await scene.database();
  const install = await scene.tierhook(database);
  const receiver = await scene.peer("receiver");
  await install.start("web");
  await configure(install, receiver.url, moreTargets);
  await install.start("worker");
  // In one statement, because sixteen requests would start the lanes one after another.
  const setLanes = (state: string): Promise<unknown> =>
    database.sql(`update lanes set state = '${state}' where name like 'target-%';
                  update installation set config_version = config_version + 1; notify tierhook, 'config'`);
  const pending = `select from tierhook.lane_tallies join tierhook.lanes on id = lane_id
                   where name <> 'dead' and lane_tallies.state = 'pending' having sum(count) > 0`;
  let queued = 0;
  return {
    database,
    install,
    receiver,
    async fill(count) {
      await setLanes("paused");
      await queue(install, count, queued);
      queued += count;
    },
    start: () => setLanes("active"),
    unfinished: [database, pending],
  };
}

const QUEUES = {
  graphile: { fillQueue: fillGraphile, unfinished: "select from graphile_worker._private_jobs" },
  "pg-boss": { fillQueue: fillPgBoss, unfinished: "select from pgboss.job where state < 'completed'" },
};

export async function openQueue(scene: Scene, name: keyof typeof QUEUES, backlog: number): Promise<Sender> {
  const { fillQueue, unfinished } = QUEUES[name];
  const database = await scene.database();
  const receiver = await scene.peer("receiver");
  const peer = await scene.peer(name, database.url, receiver.url);
  return {
    receiver,
    async fill(count) {
      await peer.ask({ run: false });
      await fillQueue(database.url, jobs(count));
    },
    start: () => peer.ask({ run: true, backlog }),
    unfinished: [database, unfinished],
  };
}

export async function openNoDatabase(scene: Scene): Promise<Sender> {
  const receiver = await scene.peer("receiver");
  const peer = await scene.peer("no-database", receiver.url);
  return { receiver, fill: (count) => peer.ask({ count }), start: () => peer.ask({ run: true }) };
}
