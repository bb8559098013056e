import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "undici";
import { ADMIN_TOKEN } from "../../tests/support/client";
import { listenReceiver } from "../../tests/support/receiver";
import { alternate, quantile, report, reportRatio } from "../figures";
import type { Lab, Scene } from "../lab";
import { configure } from "../outbox";
import { job } from "../peers/events.js";
import { openGraphile } from "../peers/queues.js";

const WARM_UP = 100;
const COUNT = 300;
/** Longer than either side takes to record a result, so each event finds the system idle. */
const GAP_MS = 60;

type Add = (item: ReturnType<typeof job>) => Promise<unknown>;

/** Milliseconds from handing over each event to its arrival. */
function measure(lab: Lab, open: (scene: Scene, receiverUrl: string) => Promise<Add>): Promise<number[]> {
  return lab.scene(async (scene) => {
    let arrived = (_at: number): void => {};
    const receiver = await listenReceiver(() => {
      arrived(performance.now());
      return 200;
    });
    scene.defer(receiver.close);
    const add = await open(scene, receiver.url);

    const times: number[] = [];
    for (let n = 0; n < WARM_UP + COUNT; n++) {
      const arrival = new Promise<number>((resolve) => {
        arrived = resolve;
      });
      const began = performance.now();
      await add(job(n));
      times.push((await arrival) - began);
      await sleep(n < WARM_UP ? 0 : GAP_MS);
    }
    return times.slice(WARM_UP);
  });
}

async function openTierhook(scene: Scene, receiverUrl: string): Promise<Add> {
  const install = await scene.tierhook(await scene.database());
  await install.start("serve");
  await configure(install, receiverUrl);
  const client = new Client(install.url);
  scene.defer(() => client.close());
  const request = { method: "POST", path: "/api/events", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
  return async ({ event }) => (await client.request({ ...request, body: JSON.stringify(event) })).body.dump();
}

async function openPeer(scene: Scene, receiverUrl: string): Promise<Add> {
  const { url } = await scene.database();
  const utils = await openGraphile(url);
  scene.defer(() => utils.release());
  await (await scene.peer("graphile", url, receiverUrl)).ask({ run: true });
  return (item) => utils.addJob("send", item);
}

export async function latency(lab: Lab, rounds: number): Promise<void> {
  const { ours, theirs } = await alternate(rounds, {
    ours: () => measure(lab, openTierhook),
    theirs: () => measure(lab, openPeer),
  });
  for (const percent of [50, 99]) {
    const of = (runs: number[][]): number[] => runs.map((times) => quantile(times, percent / 100));
    report(`Tierhook, POST to arrival, p${percent}`, of(ours), "ms");
    report(`graphile-worker, add to arrival, p${percent}`, of(theirs), "ms");
    reportRatio(`Tierhook to graphile-worker, p${percent}`, of(ours), of(theirs));
  }
}
