import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createInstall } from "../../tests/support/processes";
import { visitor } from "../../tests/support/visitor";
import { report } from "../figures";
import type { Install, Lab } from "../lab";
import { configure, DEAD_TARGET, queue, seedDeadLane } from "../outbox";

const IDLE_SECONDS = 60;
const TICKS_PER_SECOND = 100;
const ADMIN = { TIERHOOK_ADMIN_EMAIL: "admin@example.com", TIERHOOK_ADMIN_PASSWORD: "a long bench password" };

/** The most that the process has had resident, in MB. */
function peakMb(pid: number): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Of the process, and of its children that have ended. */
function cpuTicks(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return fields.slice(11, 15).reduce((total, ticks) => total + Number(ticks), 0);
}

/** Its proportional set size in MiB: memory that several processes share counts once in their sum. */
function pssMib(pid: number): number {
  return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024;
}

async function openPages({ url }: Install, pages: string[]): Promise<void> {
  const browser = visitor(url);
  await browser.signIn(ADMIN.TIERHOOK_ADMIN_EMAIL, ADMIN.TIERHOOK_ADMIN_PASSWORD);
  for (const page of pages) {
    if ((await browser.visit(`/${page}`)).status !== 200) throw new Error(`The page /${page} did not open.`);
  }
}

export function memory(lab: Lab): Promise<void> {
  return lab.scene(async (scene) => {
    const database = await scene.database();
    const install = await scene.tierhook(database, ADMIN);
    const receiver = await scene.peer("receiver");
    const web = await install.start("web");
    const large = [{}, { include_paths: false }, { max_files_per_event: 100_000 }].map((fields, n) => ({
      name: `large-${n}`,
      url: receiver.url,
      events: ["sync.completed"],
      ...fields,
    }));
    await configure(install, receiver.url, [DEAD_TARGET, ...large]);
    await seedDeadLane(database, 1_000_000);
    const worker = await install.start("worker");
    const arriving = async (count: number, send: () => Promise<unknown>): Promise<void> => {
      await receiver.ask({ expect: count });
      await Promise.all([receiver.next(), send()]);
    };

    await arriving(32_000, () => queue(install, 32_000));
    report("worker, sending beside 1,000,000 waiting", [peakMb(worker.pid)], "MB");

    await openPages(install, ["", "deliveries", "dead-letters", "events", "config", "resolver", "settings"]);
    const uploaded = Array.from({ length: 50_000 }, (_, n) => `Photos/2026/Summer holiday by the sea/IMG_${n}.jpeg`);
    await arriving(3 * 30, async () => {
      for (let n = 0; n < 30; n++) {
        await install.ok("POST", "/api/events", { event: "sync.completed", data: { files: { uploaded } } });
      }
    });
    report("worker, after 30 events of 50,000 paths as well", [peakMb(worker.pid)], "MB");
    const before = peakMb(web.pid);
    report("web, after taking all that in and serving its pages", [before], "MB");

    const pastLimits = [
      " ".repeat(9 * 2 ** 20),
      `{"data":${"[".repeat(2 ** 22)}`,
      `[${'{"event":"a"},'.repeat(2 ** 19)}`,
    ];
    const refusalMs: number[] = [];
    for (let n = 0; n < 60; n++) {
      const began = performance.now();
      const { status } = await install.call("POST", "/api/events", pastLimits[n % 3]);
      if (status !== 413 && status !== 422) throw new Error(`A body past a limit got ${status}.`);
      refusalMs.push(performance.now() - began);
    }
    report("refusing a body past a limit", refusalMs, "ms");
    report("web, after 60 of those", [peakMb(web.pid)], "MB");
  });
}

export function idle(lab: Lab): Promise<void> {
  return lab.scene(async (scene) => {
    const install = await createInstall(ADMIN);
    scene.defer(install.close);
    const serve = await install.start("serve");
    await configure(install, (await scene.peer("receiver")).url);
    await queue(install, 160);
    await openPages(install, [""]);
    await sleep(15_000);

    const ticks = (): number => [serve, ...serve.descendants()].reduce((total, { pid }) => total + cpuTicks(pid), 0);
    const before = ticks();
    await sleep(IDLE_SECONDS * 1000);
    const share = (ticks() - before) / TICKS_PER_SECOND / IDLE_SECONDS;
    report("serve, web, worker and PostgreSQL, 16 targets", [share * 100], "% of a core");
    const sizeOf = (processes: { pid: number }[]): number =>
      processes.reduce((total, { pid }) => total + pssMib(pid), 0);
    report("their memory, after a page was served", [sizeOf([serve, ...serve.descendants()])], "MiB");
    report("of which serve", [pssMib(serve.pid)], "MiB");
    for (const name of ["web", "worker"]) report(`of which ${name}`, [pssMib(serve.pidOf(name))], "MiB");
  });
}
