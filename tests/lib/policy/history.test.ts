import { expect, test } from "vitest";
import { verdictAfterAttempt } from "@/lib/policy/verdict";

const target = { max_attempts: 1e6, retry_base_seconds: 1, retry_max_seconds: 1 };

test.each([false, true])("a history keeps its first 10 and last 40 attempts (probes: %s)", (free) => {
  let delivery = { event_seq: 1, slot: 0, attempts: 0, attempts_at_replay: 0, replays: 0, history: [] };
  for (let n = 0; n < 200; n++) {
    const outcome = { delivered: false, retry: true, category: "http_500", status: 500 + (n % 2) };
    const attempt = { outcome, startedAt: n, endedAt: n, latencyMs: 0, free, chance: 0 };
    delivery = { ...delivery, ...verdictAfterAttempt(delivery, target, attempt) };
  }
  const all = [...Array(200).keys()];
  expect(delivery.history.map(({ at }) => at)).toEqual([...all.slice(0, 10), ...all.slice(-40)]);
});
