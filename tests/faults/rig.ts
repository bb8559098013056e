import { waitFor } from "../support/processes";
import { startLedger } from "./ledger";
import { installOnSmallDisk } from "./small-disk";
import { startReplicated } from "./standby";

export const LANES = {
  serial: { concurrency: 1 },
  wide: { concurrency: 4 },
  ordered: { concurrency: 1, ordered: true },
};

/** Mail and MQTT cost more to receive, so these lanes get one event in ten: those whose id ends in 0. */
const WIRE_LANES = { mail: { concurrency: 8 }, mqtt: { concurrency: 1, ordered: true } };
export const ALL_LANES = { ...LANES, ...WIRE_LANES };
export const takes = (lane, id) => lane in LANES || id.endsWith("0");

/** It gets what comes in through the source. All of that reads alike, so one message stands for many events. */
const COLLAPSING = { format: "ntfy", collapse_seconds: 1, messages_per_minute: 600, rate_limit_per_second: 50 };

/** A real `tierhook serve` and further workers: on the private cluster, or `withStandby` on a PostgreSQL that can fail over. */
export async function startRig(workers, { withStandby = false, perSecond = 75 } = {}) {
  const replicated = withStandby ? await startReplicated() : undefined;
  const install = await installOnSmallDisk(512, replicated && { DATABASE_URL: replicated.url });
  const ledger = await startLedger(install, perSecond);
  const rig = {
    install,
    ledger,
    replicated,
    /** What a fault may need. */
    has: { cluster: !replicated, standby: withStandby, smallDisk: !replicated && install.isSmall },
    serve: undefined,
    extraWorkers: [],

    /** Starts what is not running, as a service manager would. */
    async startAll() {
      if (!rig.serve?.isRunning()) rig.serve = await install.start("serve");
      const starts = Array.from({ length: workers - 1 }, async (_, n) => {
        if (!rig.extraWorkers[n]?.isRunning()) rig.extraWorkers[n] = await install.start("worker");
      });
      // All have ended before any is tried again.
      for (const start of await Promise.allSettled(starts)) if (start.status === "rejected") throw start.reason;
    },

    sql: (replicated ?? install).sql,

    /** One of the workers that hold a lane. */
    async leaseholder(random) {
      const holders = () =>
        rig.sql("select distinct pid from tierhook.workers w join tierhook.lanes on worker_id = w.id order by 1");
      const pids = await waitFor(async () => {
        const rows = await holders();
        return rows.length === workers && rows.map(({ pid }) => pid);
      }, "every worker to hold a lane");
      return pids[Math.floor(random() * pids.length)];
    },

    async close() {
      await ledger.stopLoad();
      await ledger.close();
      for (const handle of [...rig.extraWorkers, rig.serve]) if (handle?.isRunning()) await handle.killAll();
      await install.close();
      await replicated?.close();
    },
  };

  try {
    await rig.startAll();
    ledger.sourcePath = (await install.ok("POST", "/api/sources", { name: "nas", kind: "generic" })).path;
    ledger.monitorPath = (await install.ok("POST", "/api/sources", { name: "mon", kind: "generic" })).path;
    const quick = { breaker_threshold: 3, breaker_probe_seconds: 0.2 };
    await install.ok("PUT", "/api/webhooks", {
      defaults: { timeout_seconds: 1, retry_base_seconds: 0.2, retry_max_seconds: 1, max_attempts: 100 },
      targets: [
        ...Object.entries(ALL_LANES).map(([name, fields]) => ({
          name,
          url: `${ledger.url}/${name}`,
          events: [name in WIRE_LANES ? "file.moved" : "file.*"],
          ...quick,
          ...ledger.wires.targets[name],
          ...fields,
        })),
        { name: "phone", url: `${ledger.url}/phone`, events: ["nas.*"], ...quick, ...COLLAPSING },
        { name: "pager", url: `${ledger.url}/pager`, events: ["mon.*"], ...COLLAPSING, remind_seconds: 1 },
        { name: "backup", url: `${ledger.url}/backup`, events: ["mon.*"], ...COLLAPSING, delay_seconds: 2 },
      ],
    });
    await install.ok("POST", "/api/mutes", { text: "muted", seconds: 86_400 });
    await install.ok(
      "POST",
      `${ledger.monitorPath}?alert=raid&level=error`,
      { title: "raid is down" },
      { token: null },
    );
  } catch (error) {
    await rig.close();
    throw error;
  }
  return rig;
}
