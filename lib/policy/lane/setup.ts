import type { EffectiveTarget, LaneSettings } from "@/lib/config/fields";
import { laneKeysByName, lanesOf } from "@/lib/config/lanes";
import { isForPerson } from "@/lib/config/person";
import type { LaneEntry, Routing } from "@/lib/config/routing";

/** How a lane runs under one version of the routing. */
export interface LaneSetup {
  routing: Routing;
  lane: LaneEntry;
  /** Absent when the lane is removed or disabled: what reaches it can only move on or become a dead letter. */
  settings?: LaneSettings;
  /** False where messages are worded by how things stand. The lane then reads each request at the moment when it can go. */
  readsAhead: boolean;
  /** It collapses or has quiet hours, so any number of deliveries may become one message. */
  sumsUp: boolean;
  /** The least `max_age_seconds` of any scope that sends through it. */
  shortestAgeMs: number;
  /** Whether another lane has its name, and so may have become the place for some of its deliveries. */
  sharesName: boolean;
}

export function setupOf(routing: Routing, lane: LaneEntry): LaneSetup {
  const namesakes = laneKeysByName(routing.configuration).get(lane.name) ?? [];
  const { target: settings, uses = [] } = lanesOf(routing.configuration).get(lane.target_key) ?? {};
  const open = settings && uses.length > 0 && lane.state !== "disabled";
  const readsAhead = !uses.some(({ target }) => getsSummaries(target));
  const sumsUp = uses.some(({ target }) => holdsBack(target));
  return {
    readsAhead,
    sumsUp,
    routing,
    lane,
    settings: open ? reconciled(settings, sumsUp) : undefined,
    shortestAgeMs: uses.reduce((least, { target }) => Math.min(least, target.max_age_seconds * 1000), Infinity),
    sharesName: namesakes.some((key) => key !== lane.target_key),
  };
}

/** Strict order and summaries allow one request at a time, and a batch larger than the backlog would never fill. */
function reconciled(settings: LaneSettings, sumsUp: boolean): LaneSettings {
  const { ordered, concurrency, batch, max_backlog = Infinity } = settings;
  return {
    ...settings,
    concurrency: ordered || sumsUp ? 1 : concurrency,
    batch: batch && { ...batch, max_events: Math.min(batch.max_events, max_backlog) },
  };
}

/** A template that collapses or has quiet hours gets the same summaries as a person. */
export function getsSummaries(target: EffectiveTarget): boolean {
  return isForPerson(target) || holdsBack(target);
}

function holdsBack({ collapse_seconds, quiet_hours }: EffectiveTarget): boolean {
  return collapse_seconds > 0 || quiet_hours !== undefined;
}
