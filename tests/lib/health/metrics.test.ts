import { expect, test } from "vitest";
import { ingestCounters } from "@/lib/ingest/accept";
import { openBreaker, startOutbox } from "@/tests/support/outbox";

test("the metrics give each lane's backlog, breaker, outcomes and latency", async () => {
  const app = await startOutbox();
  await app.setLane("a", openBreaker());
  await app.seed([{}, {}, { state: "dead_letter" }]);
  const totals = { lane_id: await app.laneId("a"), span_seconds: 0, bucket: new Date(0), delivered: 4, failed: 2 };
  await app.insert("lane_stats", {
    ...totals,
    latency_sum_ms: 40_500,
    latency_counts: [0, 3, 2, ...Array(10).fill(0), 1],
  });
  ingestCounters(app.ctx).accepted = 9;

  const { text, headers } = await app.call("GET", "/metrics");
  expect(headers.get("content-type")).toContain("text/plain; version=0.0.4");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'tierhook_deliveries{target_key="global|a",state="pending"} 2',
      'tierhook_deliveries{target_key="global|a",state="dead_letter"} 1',
      'tierhook_breaker_open{target_key="global|a"} 1',
      'tierhook_breaker_open{target_key="global|b"} 0',
      'tierhook_attempts_total{target_key="global|a",outcome="failed"} 2',
      "# TYPE tierhook_attempt_duration_seconds histogram",
      'tierhook_attempt_duration_seconds_bucket{target_key="global|a",le="0.01"} 5',
      'tierhook_attempt_duration_seconds_bucket{target_key="global|a",le="+Inf"} 6',
      'tierhook_attempt_duration_seconds_sum{target_key="global|a"} 40.5',
      'tierhook_attempt_duration_seconds_count{target_key="global|b"} 0',
      'tierhook_ingest_events_total{result="accepted"} 9',
      "tierhook_workers 0",
    ]),
  );
});

test("a removed target keeps its series only while it has dead letters", async () => {
  const app = await startOutbox();
  await app.seed([{}]);
  await app.ok("PUT", "/api/webhooks", {});
  expect(new Set((await app.ok("GET", "/metrics")).match(/global\|\w+/g))).toEqual(new Set(["global|a"]));
});
