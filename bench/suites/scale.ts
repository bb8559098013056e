import { waitFor } from "../../tests/support/processes";
import { listenReceiver } from "../../tests/support/receiver";
import { report, reportRatio } from "../figures";
import type { Lab } from "../lab";
import { DEAD_TARGET, seedDeadLane } from "../outbox";
import { job } from "../peers/events.js";

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** For each change, how long a priority event waits that is posted straight after it. */
function waitsAmong(lab: Lab, count: number, rounds: number): Promise<Record<string, number[]>> {
  return lab.scene(async (scene) => {
    let arrived = (): void => {};
    const receiver = await listenReceiver(({ json }) => {
      if (json.event === "sync.failed") arrived();
      return 200;
    });
    scene.defer(() => receiver.close());
    const install = await scene.tierhook(await scene.database());
    await install.start("web");
    await install.start("worker");
    const own = (path: string) => ({
      name: "own",
      define: true,
      url: `${receiver.url}/${path}`,
      events: ["sync.*"],
    });
    const table = (uid: string): string =>
      `[[sync.pairs]]\nuid = "${uid}"\n[[sync.pairs.webhooks.targets]]\n${Object.entries(own(uid))
        .map(([field, value]) => `${field} = ${JSON.stringify(value)}\n`)
        .join("")}`;
    await install.ok("PUT", "/api/config", Array.from({ length: count }, (_, n) => table(`p${n}`)).join(""));
    const post = (event: string, pair_id: string) => install.ok("POST", "/api/events", { event, scope: { pair_id } });
    const last = `p${count - 1}`;
    const priorityEvent = () =>
      Promise.all([new Promise<void>((resolve) => (arrived = resolve)), post("sync.failed", last)]);
    await priorityEvent();

    const save = (uid: string, path: string) =>
      install.ok("PUT", `/api/pairs/${uid}/webhooks`, { targets: [own(path)] });
    const changes: Record<string, (round: number) => Promise<unknown>> = {
      "a pair's save": (round) => save("p1", `moved-${round}`),
      "an event of a new pair": (round) => post("file.moved", `new-${round}`),
      "a new target": (round) => save(`new-${round}`, "new"),
      "a global save": (round) => install.ok("PUT", "/api/webhooks", { defaults: { timeout_seconds: 5 + round } }),
      "an event for each pair": async () => {
        for (let from = 0; from < count; from += 900) {
          const events = Array.from({ length: 900 }, (_, n) => ({
            event: "sync.started",
            scope: { pair_id: `p${from + n}` },
          }));
          await install.ok("POST", "/api/events", events);
        }
      },
    };
    const waits: Record<string, number[]> = {};
    for (let round = 0; round < rounds; round++) {
      for (const [name, change] of Object.entries(changes)) {
        await change(round);
        waits[name] = [...(waits[name] ?? []), await milliseconds(priorityEvent)];
        await waitFor(async () => (await install.ok("GET", "/api/status")).totals.pending === 0, "the backlog");
      }
    }
    return waits;
  });
}

export async function pairs(lab: Lab, rounds: number): Promise<void> {
  const [few, many] = [await waitsAmong(lab, 900, rounds), await waitsAmong(lab, 9000, rounds)];
  for (const [name, waits] of Object.entries(many)) {
    report(`9,000 pairs: after ${name}`, waits, "ms");
    reportRatio("  to 900 pairs", waits, few[name] ?? []);
  }
}

/** Each control once, on a lane with a million waiting. */
export function controls(lab: Lab): Promise<void> {
  return lab.scene(async (scene) => {
    const database = await scene.database();
    const install = await scene.tierhook(database);
    await install.start("web");
    const uid = job(0).event.scope.pair_id;
    const configure = (targets: object[]) => install.ok("PUT", "/api/webhooks", { targets });
    const override = (targets: object[]) => install.ok("PUT", `/api/pairs/${uid}/webhooks`, { targets });
    const setState = (state: string) => install.ok("PATCH", "/api/targets/1", { state });
    const stop = () => install.ok("POST", "/api/emergency", { mode: "data" });
    await install.ok("POST", "/api/pairs", { uid, label: "Documents" });
    await configure([DEAD_TARGET]);
    await seedDeadLane(database, 1_000_000);
    await database.rest();

    const time = async (name: string, work: () => Promise<unknown>) => report(name, [await milliseconds(work)], "ms");
    /** Takes back what has not been done yet, so that the next control meets nearly the whole backlog. */
    async function tryOut(name: string, work: () => Promise<unknown>, undo: () => Promise<unknown>): Promise<void> {
      await time(name, work);
      await undo();
      await database.sql("delete from rewrites");
    }
    await setState("paused");
    await time("resume", () => setState("active"));
    await tryOut(
      "disable",
      () => setState("disabled"),
      () => setState("active"),
    );
    await tryOut(
      "remove",
      () => configure([]),
      () => configure([DEAD_TARGET]),
    );
    await tryOut(
      "move to another URL",
      () => override([{ name: "dead", url: "http://127.0.0.1:1/own" }]),
      () => override([]),
    );
    await time("stop", stop);
    await install.start("worker");
    const isDone = async () => (await database.sql("select id from rewrites")).length === 0;
    await time("  until all are dead letters", () => waitFor(isDone, "the stop's rewrite", 600_000));
    await time("lift the stop, with a replay", () => install.ok("DELETE", "/api/emergency?replay=true"));
  });
}
