import { expect, onTestFinished, test } from "vitest";
import { idsOf, numbered, startRunning } from "../support/running";
import { startWireServers } from "./wire-servers";

test("with the mail server and the broker killed and restarted under 1,000 events, none is missing", async () => {
  const arrived = { mail: new Set(), mqtt: new Set() };
  const wires = await startWireServers((lane, { id }) => arrived[lane].add(id));
  onTestFinished(() => wires.close());
  const tuning = { max_attempts: 100, retry_max_seconds: 0.5, breaker_threshold: 3, breaker_probe_seconds: 0.1 };
  const app = await startRunning({
    mail: { ...wires.targets.mail, ...tuning, concurrency: 32 },
    // Slowly enough to be killed in the middle.
    mqtt: { ...wires.targets.mqtt, ...tuning, rate_limit_per_second: 300 },
  });
  const events = numbered(1000).map((event) => ({ ...event, title: event.event_id }));
  await app.post(events);

  const long = { timeout: 90_000, interval: 20 };
  const outages = Object.entries(wires.servers).map(async ([lane, server]) => {
    for (const count of [100, 400]) {
      await expect.poll(() => arrived[lane].size, long).toBeGreaterThan(count);
      await server.kill();
      await expect.poll(async () => (await app.lane(lane)).breaker_opened_at, long).not.toBeNull();
      expect(arrived[lane].size).toBeLessThan(1000);
      await server.start();
    }
  });
  await Promise.all(outages);

  await expect.poll(async () => new Set(await app.states()), { timeout: 90_000 }).toEqual(new Set(["delivered"]));
  await expect.poll(() => arrived).toEqual({ mail: new Set(idsOf(events)), mqtt: new Set(idsOf(events)) });
}, 180_000);
