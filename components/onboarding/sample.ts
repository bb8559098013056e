import type { EffectiveView } from "@/lib/config/views";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { belowLevel } from "@/lib/events/level";
import { covers, prefixOf, wants } from "@/lib/events/patterns";
import type { EventLevel } from "@/lib/events/wording";
import type { Outlook } from "@/lib/payload/condition";

export interface Sample {
  event: string;
  title?: string;
  level?: EventLevel;
}

export const SAMPLE_TITLE = "A sample, until you finish the guide";

type Taker = Pick<EffectiveView, "events" | "events_excluded" | "min_level" | "when" | "when_events">;

/**
 * The least alarming event that the target takes, in the name of the first of the sources that it hears. None if it
 * takes only Tierhook's own events. `outlooks` say which types its condition lets through.
 */
export function sampleFor(target: Taker, sources: string[], outlooks: Outlook[]): Sample | undefined {
  const wanted = [
    ...[...sources, "guide"].map((name) => `${name}.sample`),
    "sync.completed",
    ...CATALOGUE.map(({ type }) => type),
    ...target.events.map((pattern) => pattern.replace(/\*+/g, "sample")),
  ].filter((type) => prefixOf(type) !== "tierhook" && wants(target, type, sources.includes(prefixOf(type))));
  const passes = (type: string): boolean =>
    !target.when ||
    target.when_events?.every((pattern) => !covers(pattern, type)) ||
    outlooks.some(({ event, passes }) => event === type && passes === "always");

  const event = wanted.find(passes) ?? wanted[0];
  if (!event) return undefined;
  // A condition never holds an urgent event back for what its `data` lacks.
  const least = passes(event) ? (target.min_level ?? "quiet") : "urgent";
  return { event, title: SAMPLE_TITLE, level: belowLevel(least, { type: event }) ? least : undefined };
}
