import { expect, test } from "vitest";
import { z } from "zod";
import { routes } from "@/server/api/routes";
import { numbered, startRunning } from "@/tests/support/running";

const TEXTS = [
  "",
  "%00",
  "%ED%A0%80",
  "%",
  "%F0%9F%98%80",
  "__proto__",
  "constructor",
  "-1",
  "1.5",
  "1e400",
  "4294967296",
  "9".repeat(30),
  `1-${"9".repeat(30)}`,
  "0000-01-01T00:00:00Z",
  "%2B275760-09-13T00:00:00Z",
  "'%22%5C",
  "x".repeat(9000),
];
const VALUES = [
  null,
  "\0",
  "\ud83d",
  "__proto__",
  "x".repeat(9000),
  -1,
  1e300,
  true,
  [],
  [null],
  ["1"],
  {},
  { constructor: 1 },
];

const fieldsOf = (schema) =>
  Object.keys((schema && z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }).properties) ?? {});

/** Requests for a route that each have one odd value, in the path, the query or the body. */
function* oddRequests({ path, query, body }, ids) {
  const at = (id) => path.replace(/\{\w+\}/, id);
  const good = at(ids[path.split("/")[2]]);
  if (path.includes("{")) for (const text of TEXTS) yield [at(text), body && {}];
  for (const name of fieldsOf(query)) for (const text of TEXTS) yield [`${good}?${name}=${text}`, body && {}];
  if (!body) return;
  for (const value of VALUES) {
    yield [good, JSON.stringify(value)];
    for (const name of fieldsOf(body)) yield [good, { [name]: value }];
  }
}

test("no odd value in a path, query or body makes a route fail", async () => {
  const app = await startRunning({ hook: { breaker_threshold: 0 } }, { respond: () => 400 });
  await app.post(numbered(1, { scope: { pair_id: "photos" } }));
  await app.reaches(["dead_letter"]);
  const [{ id }] = (await app.ok("GET", "/api/deliveries")).items;
  const ids = { targets: 1, deliveries: id, events: "e0", pairs: "photos", jobs: 1, users: 1, tokens: 1 };

  // Reads first, and whatever could remove the target last.
  const order = ["GET", "POST", "PATCH", "PUT", "DELETE"];
  const failures = [];
  let count = 0;
  for (const route of routes.toSorted((a, b) => order.indexOf(a.method) - order.indexOf(b.method))) {
    const send = async ([path, body]) => {
      const { status } = await app.call(route.method, path, body);
      if (status >= 500) failures.push(`${route.method} ${path.slice(0, 100)} ${JSON.stringify(body)?.slice(0, 100)}`);
      count++;
    };
    const requests = [...oddRequests(route, ids)];
    while (requests.length > 0) await Promise.all(requests.splice(0, 16).map(send));
  }
  expect(failures).toEqual([]);
  expect(count).toBeGreaterThan(2000);
}, 180_000);
