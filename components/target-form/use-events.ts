"use client";

import { useCatalogue, useSourceNames } from "@/components/api/common-reads";
import type { ConditionTrial } from "@/lib/config-edit/preview/condition";
import { CATALOGUE, type CatalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { EventChoice } from "@/lib/events/patterns";
import { choiceOf, type EventLists, toggled } from "./event-choice";
import { eventsAbove, inForce, useForm } from "./form-context";
import { usePreview } from "./use-preview";

type KnownType = Pick<CatalogueEntry, "type" | "description" | "high_volume" | "own">;

export interface Events {
  types: readonly KnownType[];
  /** The names of the sources. */
  sources: string[];
  choice: EventChoice;
  toggle(pattern: string, on: boolean): void;
}

/** The known types, and which of them the draft wants. */
export function useEvents(): Events {
  const form = useForm();
  const types = useCatalogue().data?.items ?? CATALOGUE;
  const sources = useSourceNames();
  const above = eventsAbove(form);
  const lists = form.draft as EventLists;
  const choice = choiceOf(above, lists);

  function toggle(pattern: string, on: boolean): void {
    const names = types.map(({ type }) => type);
    // Only a lower level adds to a list. The level that defines the target has the list itself.
    const own =
      form.inherited || lists.events ? lists : { events: choice.events, events_remove: choice.events_excluded };
    const next = toggled(above, own, pattern, on, names, sources);
    // An empty list keeps the field overridden.
    form.set({ ...next, events_add: next.events_add ?? (next.events ? undefined : []) });
  }

  return { types, sources, choice, toggle };
}

/** The draft's condition, tried on those types and on their latest events. */
export function useTrial(): { data?: ConditionTrial; problem?: string } {
  const form = useForm();
  const when = inForce(form, "when") as string | undefined;
  const when_events = inForce(form, "when_events") as string[] | undefined;
  const { events, events_excluded } = useEvents().choice;
  const draft = when ? { when, when_events, events, events_excluded, scope: form.level.scope, limit: 10 } : null;
  return usePreview("POST /api/previews/condition", draft);
}
