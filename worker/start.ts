import { setTimeout as delay } from "node:timers/promises";
import type { Context } from "@/lib/base/context";
import { listen } from "@/lib/base/db/connection";
import { openHotDatabase } from "@/lib/base/db/hot";
import type { Hint, LaneHintKind } from "@/lib/base/db/notify";
import { DRAIN_MS } from "@/lib/base/process";
import { EMPTY_CONFIGURATION } from "@/lib/config/configuration";
import { runSteps } from "@/lib/controls/bulk/jobs";
import { announce } from "@/lib/health/notices";
import { checkWatches } from "@/lib/health/watches/check";
import { drainInbox } from "@/lib/ingest/inbox";
import { pathKeyOf } from "@/lib/payload/render";
import { lapseProblems } from "@/lib/queue/problems";
import { pruneStep } from "@/lib/queue/prune";
import { queueReminders } from "@/lib/queue/reminders";
import { compactTallies } from "@/lib/queue/tallies";
import { createSender } from "@/lib/transport/sender";
import { sendHeartbeat } from "./chores/heartbeat";
import { reportMissingSecrets } from "./chores/secrets";
import { sendTests } from "./chores/tests";
import { Dispatcher } from "./dispatcher";
import { Reads } from "./lane/reads";
import type { Services } from "./lane/services";
import { Clock, Lease } from "./lease";
import { failureLogger, repeat } from "./repeat";
import { Settler } from "./settler";

export interface Worker {
  /** Takes no new work, waits up to `DRAIN_MS` for what is in flight, records it and frees its lanes. */
  stop(): Promise<void>;
}

export async function startWorker(ctx: Context): Promise<Worker> {
  // A connection of its own, so that the lease never waits behind the lanes' reads.
  const control = openHotDatabase(ctx.db.url, 1);
  const logFailure = failureLogger(ctx.log);
  const clock = new Clock();
  const lease = new Lease(control.sql, clock);
  const services: Services = {
    ctx,
    clock,
    logFailure,
    sender: createSender(ctx.settings),
    reads: new Reads(ctx.db.hot.sql),
    settler: new Settler(ctx.db.hot.sql, logFailure),
    pathKey: pathKeyOf(ctx.keyring),
    routing: {
      version: 0,
      configuration: EMPTY_CONFIGURATION,
      lanes: new Map(),
      lanesById: new Map(),
      stops: new Map(),
    },
    leased: () => lease.valid,
  };
  const dispatcher = new Dispatcher(services, lease, control);
  await dispatcher.poll().catch(logFailure);

  const every = (seconds: number, work: () => Promise<unknown>) => repeat(seconds * 1000, work, logFailure);
  const secrets = every(15, () => reportMissingSecrets(services, lease.workerId));
  const poll = every(1, async () => {
    const { configuration } = services.routing;
    await dispatcher.poll();
    if (services.routing.configuration !== configuration) secrets.now();
  });
  const hinted = {
    test: every(2, () => sendTests(services)),
    inbox: every(2, () => drainInbox(ctx)),
    job: every(3, () => runSteps(ctx)),
  };
  const chores = [
    ...Object.values(hinted),
    secrets,
    every(2, () => announce(ctx, services.routing)),
    every(2, () => checkWatches(ctx, services.routing.configuration)),
    every(20, () => compactTallies(ctx.db.sql)),
    every(2, () => queueReminders(ctx.db.hot, services.routing)),
    every(60, () => sendHeartbeat(services)),
    every(10, () => lapseProblems(ctx.db.sql)),
    every(60, () => pruneStep(ctx)),
  ];

  const stopListening = listen(ctx.db.url, (hint: Hint) => {
    const [kind = "", lanes] = hint.split(":");
    if (lanes) return dispatcher.hinted(kind as LaneHintKind, lanes.split(",").map(Number));
    if (kind === "config") dispatcher.rerouted();
    (Object.hasOwn(hinted, kind) ? hinted[kind as keyof typeof hinted] : poll).now();
  });

  async function drain(deadline: number): Promise<void> {
    await Promise.all(chores.map((chore) => chore.stop()));
    while (!dispatcher.idle && performance.now() < deadline) await delay(10);
    await poll.stop();
  }

  return {
    async stop() {
      stopListening();
      dispatcher.windDown();
      poll.now();
      await Promise.race([drain(performance.now() + DRAIN_MS), delay(DRAIN_MS, undefined, { ref: false })]);
      // Requests that are cut off now are not recorded as failures: another worker sends them again.
      services.settler.close();
      void poll.stop();
      await services.sender.close();
      await lease.resign().catch(logFailure);
      await control.close();
    },
  };
}
