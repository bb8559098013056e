import type { StoredEvent } from "@/lib/events/event";
import { levelOf } from "@/lib/events/level";
import { WORDING } from "@/lib/events/wording";
import { defineLazily, readObject } from "./values";

/** The names of both envelope versions, so that neither has to be looked up. */
export const EVENT_VARIABLES = [
  ...["event", "event_id", "occurred_at", "correlation_id", "source", "scope", "data"],
  ...["type", "id", "timestamp"],
  ...WORDING,
];

export function eventVariables(event: StoredEvent): Record<string, unknown> {
  const { type, event_id, occurred_at, correlation_id } = event;
  const variables = { event: type, event_id, occurred_at, correlation_id, type, id: event_id, timestamp: occurred_at };
  for (const part of ["source", "scope", "data"] as const) defineLazily(variables, part, () => readObject(event[part]));
  for (const name of WORDING) defineLazily(variables, name, () => (name === "level" ? levelOf(event) : event[name]));
  return variables;
}
