import type { LaneSettings } from "@/lib/config/fields";
import { lanesOf } from "@/lib/config/lanes";
import type { LaneEntry, Routing } from "@/lib/config/routing";

/** How a lane runs under one version of the routing. */
export interface LaneSetup {
  routing: Routing;
  lane: LaneEntry;
  /** Absent when the lane is removed or disabled: what reaches it can only move on or become a dead letter. */
  settings?: LaneSettings;
  /** The least `max_age_seconds` of any scope that sends through it. */
  shortestAgeMs: number;
  /** Whether another lane has its name, and so may have become the place for some of its deliveries. */
  sharesName: boolean;
}

export function setupOf(routing: Routing, lane: LaneEntry): LaneSetup {
  const lanes = lanesOf(routing.configuration);
  const { settings, uses = [] } = lanes.get(lane.target_key) ?? {};
  const open = settings && uses.length > 0 && lane.state !== "disabled";
  return {
    routing,
    lane,
    settings: open ? reconciled(settings) : undefined,
    shortestAgeMs: uses.reduce((least, { target }) => Math.min(least, target.max_age_seconds * 1000), Infinity),
    sharesName: [...lanes].some(([key, { name }]) => name === lane.name && key !== lane.target_key),
  };
}

/** Strict order allows one request at a time, and a batch larger than the backlog would never fill. */
function reconciled(settings: LaneSettings): LaneSettings {
  const { ordered, concurrency, batch, max_backlog = Infinity } = settings;
  return {
    ...settings,
    concurrency: ordered ? 1 : concurrency,
    batch: batch && { ...batch, max_events: Math.min(batch.max_events, max_backlog) },
  };
}
