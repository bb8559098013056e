import { alternate, median, report, reportRatio } from "../figures";
import type { Install, Lab, Scene } from "../lab";
import { configure, seedHistory } from "../outbox";
import { job } from "../peers/events.js";

const PATHS = [
  "/api/status",
  "/api/targets",
  "/api/targets/1/backlog",
  "/api/dead-letters",
  "/api/deliveries",
  "/api/deliveries?state=dead_letter",
  "/api/deliveries?state=pending",
  "/api/deliveries?state=retrying",
  "/api/deliveries?target=1",
  "/api/deliveries?category=http_500",
  "/api/deliveries?category=gone",
  "/api/deliveries?event=bench.target-3",
  "/api/deliveries?event_id=seeded-77",
  `/api/deliveries?pair=${job(0).event.scope.pair_id}`,
  "/api/events",
  "/api/events?event=bench.target-3",
  "/metrics",
];

/** In one event only, the last of the newest ten thousand. */
const FILE = "Taxes-2025.pdf";

async function filled(scene: Scene, deliveries: number): Promise<Install> {
  const database = await scene.database();
  const install = await scene.tierhook(database);
  await install.start("web");
  await configure(install, "http://127.0.0.1:1");
  await seedHistory(database, deliveries);
  await database.sql("update events set data = $1 where seq = (select max(seq) - 9999 from events)", [
    JSON.stringify({ ...job(0).event.data, path: `Documents/${FILE}` }),
  ]);
  await database.rest();
  return install;
}

/** Milliseconds until a search has its first match. It follows the cursor, as the page does. */
async function firstMatch(install: Install, list: string): Promise<number> {
  const began = performance.now();
  for (let cursor = ""; ; ) {
    const { items, next_cursor } = await install.ok("GET", `${list}?q=${FILE.toLowerCase()}${cursor}`);
    if (items.length > 0) return performance.now() - began;
    if (!next_cursor) throw new Error(`${list} did not find ${FILE}.`);
    cursor = `&cursor=${next_cursor}`;
  }
}

export function lists(lab: Lab, rounds: number): Promise<void> {
  return lab.scene(async (scene) => {
    const small = await filled(scene, 10_000);
    const large = await filled(scene, 1_000_000);
    for (const path of PATHS) {
      const time = async (install: Install): Promise<number> => {
        const began = performance.now();
        await install.ok("GET", path);
        return performance.now() - began;
      };
      const times = await alternate(rounds * 10, { small: () => time(small), large: () => time(large) });
      reportRatio(
        `${path.slice(0, 40).padEnd(41)}${median(times.large).toFixed(1).padStart(6)} ms`,
        times.large,
        times.small,
      );
    }
    for (const list of ["/api/events", "/api/deliveries"]) {
      const { times } = await alternate(rounds, { times: () => firstMatch(large, list) });
      report(`${list}: a file's name, first match`, times, "ms");
    }
  });
}

/** What Health reads, with ten problems open and with 10,000 beside a million closed. */
export function problems(lab: Lab, rounds: number): Promise<void> {
  return lab.scene(async (scene) => {
    async function having(open: number, closed: number): Promise<Install> {
      const database = await scene.database();
      const install = await scene.tierhook(database);
      await install.start("web");
      await configure(install, "http://127.0.0.1:1");
      await database.sql(
        `insert into problems (key, generation, sender, own, one_off, level, event, title, opened_at, last_at, news_at, count,
                               reopened, closed_at, closed_by, turn_seq, audience, for_people)
         select md5(n::text), 1, 'sender' || n % 10, false, true, 'problem', 'sender' || n % 10 || '.failed', 'Problem ' || n,
                at, at, at, 1, false, case when n > $1::int then at end, case when n > $1 then 'event' end, 0, '{}', true
         from generate_series(1, $1::int + $2::int) n, lateral (select now() - n * interval '1 second') as t (at)`,
        [open, closed],
      );
      await database.rest();
      return install;
    }
    const [few, many] = [await having(10, 0), await having(10_000, 1_000_000)];
    for (const path of ["/api/problems/overview", "/api/status", "/api/problems", "/api/problems?state=closed"]) {
      const time = (install: Install) => async (): Promise<number> => {
        const began = performance.now();
        await install.ok("GET", path);
        return performance.now() - began;
      };
      const times = await alternate(rounds * 10, { few: time(few), many: time(many) });
      reportRatio(`${path.padEnd(41)}${median(times.many).toFixed(1).padStart(6)} ms`, times.many, times.few);
    }
  });
}
