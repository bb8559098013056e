import { expect, onTestFinished, test, vi } from "vitest";
import { CATALOGUE, exampleEvent } from "@/lib/events/catalogue/catalogue";
import { apiClient } from "@/tests/support/client";
import { startOutbox } from "@/tests/support/outbox";

const DEAD = { state: "dead_letter" };

const found = async (client, list, query) =>
  (await client.ok("GET", `/api/${list}?${new URLSearchParams(query)}`)).items.map(({ event_id }) => event_id);

test("a search finds text however it is escaped, cased or composed, and nothing else", async () => {
  const app = await startOutbox();
  const paths = {
    plain: "Résumé.PDF",
    escaped: String.raw`R\u00C9sum\u00e9\u002epdf`,
    mac: "Re\u0301sume\u0301.pdf",
    windows: String.raw`C:\\taxes\/2025 (1).pdf`,
    tab: String.raw`wood\taxes`,
    quoted: String.raw`say \"hi\" \ud83d\ude00 \u0000 \\u00fc`,
    greek: "ΟΔΟΣ 100%",
  };
  for (const [event_id, path] of Object.entries(paths))
    await app.seed([DEAD], { event_id, data: `{"path":"${path}"}` });
  await app.seed([DEAD], { event_id: "worded", type: "sync.failed", title: "Order 4711", message: "Ärger" });
  await app.seed([DEAD], { event_id: "huge", data: `{"a":"${"x".repeat(7 << 20)}","b":"needle"}` });
  const expected = {
    "rÉsumé.pdf": ["mac", "escaped", "plain"],
    taxes: ["windows"],
    "c:\\taxes/2025 (1)": ["windows"],
    '"hi" 😀': ["quoted"],
    "οδος 100%": ["greek"],
    "order 47": ["worded"],
    ärger: ["worded"],
    "sync failed": ["worded"],
    needle: ["huge"],
    "00e9": [],
    ü: [],
    "r.sum": [],
    ["é[".repeat(512)]: [],
  };
  for (const [q, ids] of Object.entries(expected)) {
    for (const list of ["events", "deliveries"]) expect(await found(app, list, { q }), q).toEqual(ids);
    const counted = await app.ok("POST", "/api/deliveries/discard", { filter: { q }, dry_run: true, keep: true });
    expect(counted.matched, q).toBe(ids.length);
  }
});

test("the title that a row shows finds that row, for every type of the catalogue", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/pairs", { uid: "u1", label: "Photos_2026", local_path: "/photos" });
  for (const { type, source, scope, data } of CATALOGUE.map(exampleEvent))
    await app.seed([DEAD], { type, source, scope, data });
  for (const [path, pair_uid] of [["a/119.pdf"], ["a/1119.pdf"], ["119.pdf", "u1"]])
    await app.seed([DEAD], { type: "file.uploaded", pair_uid, data: JSON.stringify({ path }) });
  const { items } = await app.ok("GET", "/api/events");
  for (const q of [...items.map(({ headline }) => headline.title), "uploaded in photos_20", "2026: 119"]) {
    const shown = items.filter(({ headline }) => headline.title.toLowerCase().includes(q.toLowerCase()));
    expect(await found(app, "events", { q }), q).toEqual(shown.map(({ event_id }) => event_id));
  }
  const filter = { q: "File uploaded: 119.pdf" };
  expect(await found(app, "deliveries", filter)).toEqual([items[2].event_id]);
  expect((await app.ok("POST", "/api/deliveries/discard", { filter, dry_run: true })).matched).toBe(1);
});

test("a row has its message's title and level, and a viewer learns nothing of the payload", async () => {
  const app = await startOutbox();
  await app.seed([DEAD], { type: "file.uploaded", data: '{"path":"a/taxes.pdf"}' });
  await app.seed([DEAD], { data: `{"files":"${"x".repeat(40_000)}","errors":2}` });
  await app.seed([DEAD], { type: "backup.done", title: "Taxes are safe", level: "good" });
  const { token } = await app.ok("POST", "/api/tokens", { name: "wall", role: "viewer" });
  const viewer = apiClient(app.url, token);
  for (const list of ["events", "deliveries"]) {
    const headlines = async (client) => (await client.ok("GET", `/api/${list}`)).items.map(({ headline }) => headline);
    expect(await headlines(app)).toEqual([
      { title: "Taxes are safe", level: "good" },
      { title: "Sync finished", level: null },
      { title: "File uploaded: taxes.pdf", level: "quiet" },
    ]);
    expect(await headlines(viewer)).toEqual([null, null, null]);
    expect(await found(app, list, { q: "taxes" })).toEqual(["e3", "e1"]);
    expect(await viewer.ok("GET", `/api/${list}?q=taxes`)).toEqual({ items: [], next_cursor: null });
  }
});

test("a long search answers in parts, says how far it has read, and misses nothing at their edges", async () => {
  const app = await startOutbox();
  await app.seedFinished(10_010);
  await app.sql(`update events set data = '{"path":"taxes.pdf"}' where seq in (1, 10, 11)`);
  // Every stretch seems to take a second.
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
  for (const list of ["events", "deliveries"]) {
    const pages = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await app.ok("GET", `/api/${list}?q=taxes${cursor && `&cursor=${cursor}`}`);
      pages.push([page.items.length, page.searched?.share.toFixed(3)]);
      cursor = page.next_cursor;
    }
    expect(pages).toEqual([
      [0, "0.500"],
      [1, "0.999"],
      [2, undefined],
    ]);
  }
});
