import { connect } from "node:net";
import { ADMIN_TOKEN } from "../../tests/support/client";
import { alternate, report, reportRatio } from "../figures";
import type { Lab } from "../lab";
import { configure } from "../outbox";
import { job } from "../peers/events.js";

const CONNECTIONS = 64;
const WARM_UP = 8000;
const COUNT = 32_000;
const TIMED_SECONDS = 10;

/** What follows `POST` in the head of the request with this event. */
type Head = (event: { event: string; event_id: string }) => string;

const toIngest: Head = () => `/api/events HTTP/1.1\r\nAuthorization: Bearer ${ADMIN_TOKEN}`;

/** The seconds that it takes. Plain sockets, so that the load takes little of the two cores. */
async function post(url: string, headOf: Head, more: object, count: number, prefix: string): Promise<number> {
  const requests = Array.from({ length: count }, (_, n) => {
    const { event } = job(n, prefix);
    const body = JSON.stringify({ ...event, ...more });
    const head = `POST ${headOf(event)}\r\nHost: bench\r\n`;
    return Buffer.from(`${head}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
  });
  const connection = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ port: Number(new URL(url).port), host: "127.0.0.1", noDelay: true });
      const next = (): void => {
        const request = requests.pop();
        if (request) socket.write(request);
        else socket.end(resolve);
      };
      socket.on("connect", next).on("error", reject);
      socket.on("data", (answer) => {
        if (answer.toString("latin1", 9, 12) === "202" && answer.at(-1) === "}".charCodeAt(0)) next();
        else reject(new Error(`Not one whole 202: ${answer}`));
      });
    });
  const began = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return (performance.now() - began) / 1000;
}

async function rate(url: string, headOf = toIngest, more = {}): Promise<number> {
  await post(url, headOf, more, WARM_UP, "warm");
  let [sent, seconds] = [0, 0];
  for (; seconds < TIMED_SECONDS; sent += COUNT) seconds += await post(url, headOf, more, COUNT, `from${sent}`);
  return sent / seconds;
}

export async function ingest(lab: Lab, rounds: number): Promise<void> {
  const posting = (more?: object) => () =>
    lab.scene(async (scene) => {
      const install = await scene.tierhook(await scene.database());
      await install.start("web");
      await configure(install, "http://127.0.0.1:1");
      return rate(install.url, toIngest, more);
    });
  const rates = await alternate(rounds, {
    Tierhook: posting(),
    reports: posting({ level: "problem", source: { ...job(0).event.source, alert: "one" } }),
    source: () =>
      lab.scene(async (scene) => {
        const install = await scene.tierhook(await scene.database());
        await install.start("web");
        // With this name, its events get the same types as the others.
        const { path } = await install.ok("POST", "/api/sources", { name: "bench", kind: "generic" });
        await configure(install, "http://127.0.0.1:1");
        const query = (type: string): string => `?event=${type.replace("bench.", "")}`;
        return rate(
          install.url,
          ({ event, event_id }) => `${path}${query(event)} HTTP/1.1\r\nIdempotency-Key: ${event_id}`,
        );
      }),
    bare: () => lab.scene(async (scene) => rate((await scene.peer("bare-ingest", (await scene.database()).url)).url)),
  });
  report("Tierhook, an event and a delivery each", rates.Tierhook, "a second");
  report("The same, each a report of one problem", rates.reports, "a second");
  report("The same bodies through a generic source", rates.source, "a second");
  report("node:http with group commit", rates.bare, "a second");
  reportRatio("Tierhook to the bare server", rates.Tierhook, rates.bare);
  reportRatio("Reports to other events", rates.reports, rates.Tierhook);
  reportRatio("The source to POST /api/events", rates.source, rates.Tierhook);
}
