import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { waitFor } from "../../tests/support/processes";
import { report } from "../figures";
import type { Lab, Scene } from "../lab";

const many = <Item>(length: number, make: (n: number) => Item): Item[] => Array.from({ length }, (_, n) => make(n));

/** Each is about 7 MiB. */
const LARGE = {
  "150,000 paths": () =>
    JSON.stringify({ files: { uploaded: many(150_000, (n) => `photos/2026/holiday/by-the-sea/IMG_${n}.jpeg`) } }),
  "600,000 members": () => `{${many(600_000, (n) => `"k${n}":1`).join()}}`,
};
const CONDITIONS = ["data.files.uploaded.size > 5", "data.k599999 == 1", "data.size > 0", "data != empty"];
const LOOP = `{% for a in data.items %}{% for b in data.items %}{% assign c = a | plus: b %}{% endfor %}{% endfor %}{}`;

/** A web process and a worker. Paths under /slow are answered after 2 s, and the target `alarm` takes priority events. */
async function begin(scene: Scene, targetsAt: (url: string) => object[]) {
  const seen = { others: 0, alarm: () => {} };
  const receiver = createServer((request, response) => {
    request.resume().on("end", () => {
      if (request.url === "/alarm") seen.alarm();
      else seen.others++;
      setTimeout(() => response.end(), request.url === "/slow" ? 2000 : 0);
    });
  });
  await new Promise<void>((resolve) => receiver.listen(0, "127.0.0.1", resolve));
  scene.defer(() => receiver.close().closeAllConnections());
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  const database = await scene.database();
  const install = await scene.tierhook(database);
  await install.start("web");
  const worker = await install.start("worker");
  const alarm = { name: "alarm", url: `${url}/alarm`, events: ["deletion.blocked", "file.moved"] };
  await install.ok("PUT", "/api/webhooks", { targets: [alarm, ...targetsAt(url)] });

  /** Sends small events one after another while `work` lasts, and reports the longest waits. */
  async function beside(label: string, event: string, work: () => Promise<unknown>): Promise<void> {
    const probe = async (): Promise<[number, number]> => {
      const began = performance.now();
      const arrival = new Promise<void>((resolve) => Object.assign(seen, { alarm: resolve }));
      await install.ok("POST", "/api/events", { event });
      const answered = performance.now() - began;
      await arrival;
      return [answered / 1000, (performance.now() - began) / 1000];
    };
    await probe();
    const waits = [];
    const working = work().then(() => true);
    do waits.push(await probe());
    while (!(await Promise.race([working, delay(50)])));
    report(`${label}: longest POST`, [Math.max(...waits.map(([answer]) => answer))], "s");
    report(`${label}: longest to arrive`, [Math.max(...waits.map(([, arrival]) => arrival))], "s");
  }
  const post = (data: string) =>
    install.ok("POST", "/api/events", Buffer.from(`{"event":"sync.completed","data":${data}}`));
  const arrived = (count: number) => waitFor(() => seen.others >= count, `${count} requests`, 120_000);
  return { database, worker, beside, post, arrived };
}

const targets = (count: number, fields: (n: number) => object): object[] =>
  many(count, (n) => ({ name: `t${n}`, events: ["sync.completed"], ...fields(n) }));

/** What a large event or a slow template costs the small events beside it. */
export async function heavy(lab: Lab): Promise<void> {
  await lab.scene(async (scene) => {
    const { database, beside, post, arrived } = await begin(scene, (url) =>
      targets(20, (n) => ({ url: `${url}/${n}`, when: CONDITIONS[n % 4], min_level: "good" })),
    );
    let expected = 0;
    for (const [name, make] of Object.entries(LARGE)) {
      const data = make();
      const emit = () => database.sql("select tierhook.emit('sync.completed', data => $1)", [data]);
      for (const [way, send] of Object.entries({ POST: () => post(data), emit })) {
        expected += 15;
        await beside(`${name}, by ${way}`, "file.moved", () => send().then(() => arrived(expected)));
      }
    }
  });

  await lab.scene(async (scene) => {
    const { beside, post } = await begin(scene, (url) =>
      targets(1, () => ({ url, format: "template", template: LOOP, concurrency: 64 })),
    );
    await beside("a nested loop, 64 events", "deletion.blocked", async () => {
      await Promise.all(many(64, () => post(JSON.stringify({ items: many(500, (n) => n) }))));
      await delay(10_000);
    });
  });

  await lab.scene(async (scene) => {
    const { worker, beside, post, arrived } = await begin(scene, (url) =>
      targets(50, () => ({ url: `${url}/slow`, concurrency: 4 })),
    );
    const data = LARGE["600,000 members"]();
    await beside("4 × 7 MiB to 50 slow targets", "file.moved", async () => {
      for (let n = 0; n < 4; n++) await post(data.replace("k0", `e${n}`));
      await arrived(200);
    });
    const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${worker.pid}/status`, "utf8"))?.[1];
    report("4 × 7 MiB to 50 slow targets: the worker's peak", [Number(peakKb) / 1024], "MB");
  });
}
