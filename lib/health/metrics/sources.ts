import { Counter, Gauge, type Registry } from "prom-client";
import type { Context } from "@/lib/base/context";
import { currentConfiguration } from "@/lib/routing/current";
import { readTallies } from "../sources";

export async function addSources(ctx: Context, registry: Registry): Promise<void> {
  const [{ sources }, tallies] = await Promise.all([currentConfiguration(ctx), readTallies(ctx)]);
  const named = (name: string, help: string, ...labels: string[]) => ({
    name: `tierhook_source_${name}`,
    help,
    labelNames: ["source", ...labels],
    registers: [registry],
  });
  const events = new Counter(named("events_total", "Events that came through a source.", "result"));
  const refused = new Counter(named("refused_requests_total", "Requests to a source that were refused."));
  const heard = new Gauge(named("last_heard_timestamp_seconds", "When a source last took a request, or 0."));
  for (const { id, name: source } of sources.values()) {
    const tally = tallies.get(id);
    events.inc({ source, result: "accepted" }, tally?.accepted ?? 0);
    events.inc({ source, result: "duplicate" }, tally?.duplicates ?? 0);
    refused.inc({ source }, tally?.refused ?? 0);
    heard.set({ source }, Date.parse(tally?.last_heard_at ?? "") / 1000 || 0);
  }
}
