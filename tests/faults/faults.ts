import { spawnSync } from "node:child_process";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../support/processes";
import { MISBEHAVIOURS } from "./ledger";
import { LANES } from "./rig";

const signal = (pid, name) => process.kill(pid, name);

/** Waits for a run of refusals. A fault that ends at the first one has met hardly any request. */
async function refusedWith503({ ledger }) {
  const before = ledger.statuses[503] ?? 0;
  await waitFor(() => ledger.statuses[503] >= before + 10, "ingest to answer 503");
}

/**
 * Each fault strikes and then ends; none repairs Tierhook. `repeats` says whether it may make a lane send
 * again what was in flight or not yet settled.
 */
export const FAULTS = {
  "kill -9 of a worker": {
    repeats: true,
    strike: async (rig, { random }) => signal(await rig.leaseholder(random), "SIGKILL"),
  },
  "kill -9 of the web process": { strike: ({ serve }) => signal(serve.pidOf("web"), "SIGKILL") },
  "kill -9 of Postgres": { repeats: true, strike: ({ serve }) => signal(serve.pidOf("postgres"), "SIGKILL") },
  "kill -9 of serve": { repeats: true, strike: ({ serve }) => serve.stop("SIGKILL") },
  "kill -9 of everything at once": {
    repeats: true,
    strike: ({ serve, extraWorkers }) => Promise.all([serve, ...extraWorkers].map((handle) => handle.killAll())),
  },
  "a worker frozen past its lease": {
    repeats: true,
    async strike(rig, { random }) {
      const pid = await rig.leaseholder(random);
      signal(pid, "SIGSTOP");
      const leased = () =>
        rig.sql("select from tierhook.workers where pid = $1 and lease_until > now() - interval '2s'", [pid]);
      await waitFor(async () => (await leased()).length === 0, "the lease to run out");
      signal(pid, "SIGCONT");
    },
  },
  "Postgres restarted": { strike: ({ serve }) => signal(serve.pidOf("postgres"), "SIGINT") },
  "Postgres away": {
    repeats: true,
    async strike(rig, { outageSeconds }) {
      const socket = join(rig.install.seenAt, "postgres/.s.PGSQL.5432");
      const refused = refusedWith503(rig);
      await rename(socket, `${socket}.away`);
      for (const { pid, command } of rig.serve.descendants()) {
        if (command.includes("[local]")) spawnSync("kill", [String(pid)]);
      }
      await Promise.all([refused, sleep(outageSeconds * 1000)]);
      await rename(`${socket}.away`, socket);
    },
  },
  "a full disk": {
    repeats: true,
    needsSmallDisk: true,
    async strike(rig) {
      const refused = refusedWith503(rig);
      // Again and again, since Postgres frees a little when it stumbles.
      const filler = setInterval(rig.install.fill, 500);
      await refused.finally(() => clearInterval(filler));
      await rm(join(rig.install.seenAt, "filler"));
    },
  },
  "kill -9 of the mail server and the broker": {
    repeats: true,
    async strike({ ledger, sql }) {
      const servers = Object.values<{ kill(): unknown; start(): unknown }>(ledger.wires.servers);
      await Promise.all(servers.map((server) => server.kill()));
      const open = () =>
        sql("select from tierhook.lanes where breaker_opened_at is not null and name in ('mail', 'mqtt')");
      await waitFor(async () => (await open()).length === 2, "both breakers to open");
      await Promise.all(servers.map((server) => server.start()));
    },
  },
  ...Object.fromEntries(
    Object.entries(MISBEHAVIOURS).map(([name, misbehave]) => [
      `a receiver that ${name}`,
      {
        async strike({ ledger }, { random }) {
          const lane = Object.keys(LANES)[Math.floor(random() * 3)];
          const before = ledger.misbehaved;
          ledger.misbehaving.set(lane, misbehave);
          await waitFor(() => ledger.misbehaved >= before + 4, "four requests to the failing receiver");
          ledger.misbehaving.clear();
        },
      },
    ]),
  ),
};
