"use client";

import { Check } from "lucide-react";
import { Checkbox as Radix, Toolbar } from "radix-ui";
import type { ReactNode } from "react";
import { useCatalogue } from "@/components/api/use-catalogue";
import { useSourceNames } from "@/components/api/use-subjects";
import { describeEvents } from "@/components/config/values";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/tabs";
import { Checkbox, Switch } from "@/components/ui/toggles";
import { CATALOGUE, type CatalogueEntry } from "@/lib/events/catalogue/catalogue";
import { type EventChoice, wants } from "@/lib/events/patterns";
import { choiceOf, type EventLists, groupOf, hasWhole, NO_EVENTS, OWN_EVENTS, toggled } from "./event-choice";
import { useForm } from "./form-context";
import { GroupError, Setting } from "./setting";

type KnownType = Pick<CatalogueEntry, "type" | "description" | "high_volume" | "own">;

interface Events {
  types: readonly KnownType[];
  /** The names of the sources. */
  sources: string[];
  choice: EventChoice;
  toggle(pattern: string, on: boolean): void;
}

export function useEvents(): Events {
  const form = useForm();
  const types = useCatalogue().data?.items ?? CATALOGUE;
  const sources = useSourceNames();
  const above = form.inherited ?? NO_EVENTS;
  const lists = form.draft as EventLists;

  function toggle(pattern: string, on: boolean): void {
    const names = types.map(({ type }) => type);
    const next = toggled(above, lists, pattern, on, names, sources);
    // An empty list keeps the field overridden.
    form.set({ ...next, events_add: next.events_add ?? (next.events ? undefined : []) });
  }

  return { types, sources, choice: choiceOf(above, lists), toggle };
}

const WAYS = [
  { value: "adjust", label: "Adjust the inherited list" },
  { value: "replace", label: "Replace it" },
];

export function EventsField(): ReactNode {
  const form = useForm();
  const events = useEvents();
  const { types, sources, choice, toggle } = events;
  const ordinary = types.filter(({ own }) => !own);
  const ofSources = sources.map((name) => `${name}.*`);
  const groups = [...new Set(ordinary.map(({ type }) => groupOf(type)))].filter((group) => !ofSources.includes(group));
  const row = (group: string) => (
    <Group key={group} {...events} group={group} types={ordinary.filter(({ type }) => groupOf(type) === group)} />
  );
  const way = form.draft.events ? "replace" : "adjust";
  const error = ["events", "events_add", "events_remove"].map(form.errorAt).find(Boolean);

  function setWay(chosen: string): void {
    if (chosen === "adjust") form.set({ events: undefined, events_add: [], events_remove: undefined });
    else form.set({ events: choice.events, events_add: undefined, events_remove: choice.events_excluded });
  }

  const hint = {
    adjust: "Later changes above still reach this level.",
    replace: "Later changes above do not reach this level.",
  };
  return (
    <Setting name="events" layout="group" inheritedAs={describeEvents(choice)} hint={form.inherited && hint[way]}>
      {form.inherited && (
        <div>
          <Segmented label="How to override the events" value={way} onChange={setWay} options={WAYS} />
        </div>
      )}
      <div className="divide-y rounded-lg border">
        <Field inline label={<span className="font-normal">Every event, future types too</span>} className="px-3 py-2">
          <Checkbox checked={hasWhole(choice, "*")} onCheckedChange={(on) => toggle("*", on === true)} />
        </Field>
        <div className="space-y-1 px-3 py-2">{groups.map(row)}</div>
        {sources.length > 0 && (
          <div className="space-y-1 px-3 py-2">
            <p className="text-xs text-faint">Sources. “Every event” leaves them out, so tick each one.</p>
            {ofSources.map(row)}
          </div>
        )}
      </div>
      <GroupError error={error && (choice.events.length === 0 ? "Tick at least one event." : error)} />
    </Setting>
  );
}

/** One stop for the Tab key: the arrows move between a group's types. */
function Group({ group, types, sources, choice, toggle }: Events & { group: string }): ReactNode {
  const word = group.replace(/\.\*$/, "");
  const isSource = sources.includes(word);
  const ticked = types.filter(({ type }) => wants(choice, type, isSource)).length;
  // Nobody knows all the types that a source will send.
  const isWhole = isSource ? hasWhole(choice, group, sources) : ticked === types.length;
  return (
    <Toolbar.Root aria-label={`${word} events`} className="flex gap-2">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the checkbox is inside it */}
      <label className="flex h-6 w-26 shrink-0 items-center gap-2.5 max-md:h-7">
        <Toolbar.Button asChild>
          <Checkbox
            aria-label={word === group ? group : `All ${word} events`}
            checked={isWhole || (ticked > 0 && "indeterminate")}
            onCheckedChange={(on) => toggle(group, on === true)}
          />
        </Toolbar.Button>
        <span className="truncate">{word}</span>
      </label>
      <div className="flex min-w-0 flex-wrap items-center gap-1">
        {types.map(({ type, description }) =>
          type === group ? null : (
            <Toolbar.Button key={type} asChild>
              <Radix.Root
                aria-label={type}
                title={description}
                checked={wants(choice, type, isSource)}
                onCheckedChange={(on) => toggle(type, on === true)}
                className="flex h-6 max-w-full items-center gap-1 rounded-md border border-dashed border-line-strong px-1.5 text-xs text-faint hover:text-ink aria-checked:border-solid aria-checked:bg-sunken aria-checked:text-ink max-md:h-7"
              >
                <Radix.Indicator asChild>
                  <Check className="size-3 shrink-0" />
                </Radix.Indicator>
                <span className="truncate">{type.slice(word.length + 1)}</span>
              </Radix.Root>
            </Toolbar.Button>
          ),
        )}
        {types.some(({ high_volume }) => high_volume) && <span className="pl-1 text-xs text-faint">(high volume)</span>}
      </div>
    </Toolbar.Root>
  );
}

/** Tierhook's own events resolve at the global level, so only a target there can get them. */
export function WatchSwitch(): ReactNode {
  const { types, choice, toggle } = useEvents();
  return (
    <Field
      inline
      label="Tell me here when something breaks"
      hint="When another target goes down or has dead letters, a watch is missed, or the backup or the disk fails."
    >
      <Switch
        checked={types.some(({ type, own }) => own && wants(choice, type))}
        onCheckedChange={(on) => toggle(OWN_EVENTS, on)}
      />
    </Field>
  );
}
