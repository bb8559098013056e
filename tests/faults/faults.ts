import { spawnSync } from "node:child_process";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../support/processes";
import { STEP_BACK } from "./clock";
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
 * again what was in flight or not yet settled. `needs` names what the rig must have.
 */
export const FAULTS = {
  "kill -9 of a worker": {
    repeats: true,
    strike: async (rig, { random }) => signal(await rig.leaseholder(random), "SIGKILL"),
  },
  "kill -9 of the web process": { strike: ({ serve }) => signal(serve.pidOf("web"), "SIGKILL") },
  "kill -9 of Postgres": {
    repeats: true,
    needs: "cluster",
    strike: ({ serve }) => signal(serve.pidOf("postgres"), "SIGKILL"),
  },
  "kill -9 of serve": { repeats: true, strike: ({ serve }) => serve.stop("SIGKILL") },
  "kill -9 of everything at once": {
    repeats: true,
    strike: ({ serve, extraWorkers }) => Promise.all([serve, ...extraWorkers].map((handle) => handle.killAll())),
  },
  "kill -9 of everything, and the clock comes back an hour earlier": {
    repeats: true,
    async strike({ serve, extraWorkers, sql }) {
      // The database goes last, since the times are changed through it. Until then serve must restart nothing.
      signal(serve.pid, "SIGSTOP");
      for (const name of ["web", "worker"]) signal(serve.pidOf(name), "SIGKILL");
      await Promise.all(extraWorkers.map((handle) => handle.killAll()));
      await waitFor(() => sql(STEP_BACK), "the clock to step back");
      await serve.killAll();
    },
  },
  "the clock set back an hour while everything runs": {
    repeats: true,
    strike: ({ sql }) => waitFor(() => sql(STEP_BACK), "the clock to step back"),
  },
  "kill -9 of the primary, and its standby promoted": {
    repeats: true,
    needs: "standby",
    async strike(rig) {
      const standby = await rig.replicated.addStandby();
      const before = rig.ledger.accepted.size;
      await waitFor(() => rig.ledger.accepted.size > before + 50, "events to be replicated");
      await rig.replicated.failOver(standby, () => refusedWith503(rig));
    },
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
  "Postgres restarted": { needs: "cluster", strike: ({ serve }) => signal(serve.pidOf("postgres"), "SIGINT") },
  "Postgres away": {
    needs: "cluster",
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
    needs: "smallDisk",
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
