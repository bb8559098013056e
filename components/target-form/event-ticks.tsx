import { Check } from "lucide-react";
import { Checkbox as Radix, Toolbar } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useCatalogue, useSourceNames } from "@/components/api/use-api";
import { cleared } from "@/components/config/level";
import { Button } from "@/components/ui/button";
import { Checkbox, Field, Input, Switch, VERBATIM } from "@/components/ui/field";
import { Segmented } from "@/components/ui/tabs";
import { CATALOGUE, type CatalogueEntry } from "@/lib/events/catalogue/catalogue";
import { covers, EVERYTHING, type EventChoice, wants } from "@/lib/events/patterns";
import { useTrial } from "./condition-field";
import { type EventLists, groupOf, hasWhole, OWN_EVENTS, toggled } from "./event-choice";
import { eventsInForce, inForce, useForm } from "./form";

type KnownType = Pick<CatalogueEntry, "type" | "description" | "high_volume" | "own">;

interface Events {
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
  const lists = form.draft as EventLists;
  const choice = eventsInForce(form);

  function toggle(pattern: string, on: boolean): void {
    const names = types.map(({ type }) => type);
    // Only a lower level adds to a list. The level that defines the target has the list itself.
    const own =
      form.inherited || lists.events ? lists : { events: choice.events, events_remove: choice.events_excluded };
    const next = toggled(eventsInForce(form, cleared("events")), own, pattern, on, names, sources);
    // An empty list keeps the field overridden.
    form.set({ ...next, events_add: next.events_add ?? (next.events ? undefined : []) });
  }

  return { types, sources, choice, toggle };
}

const WAYS = { adjust: "Adjust the inherited list", replace: "Replace it" };

/** The choice of events, type by type. */
export function Ticks(): ReactNode {
  const form = useForm();
  const { types, sources, choice, toggle } = useEvents();
  const ordinary = types.filter(({ own }) => !own);
  const ofSources = sources.map((name) => `${name}.*`);
  const groups = [...new Set(ordinary.map(({ type }) => groupOf(type)))].filter((group) => !ofSources.includes(group));
  const drawn = [EVERYTHING, "*", OWN_EVENTS, ...groups, ...ofSources, ...ordinary.map(({ type }) => type)];
  const named = new Set([...choice.events, ...choice.events_excluded]);
  const others = [...named].filter((pattern) => !drawn.includes(pattern));
  const isKnown = (pattern: string): boolean => types.some(({ type }) => covers(pattern, type));
  const way = form.draft.events ? "replace" : "adjust";

  function setWay(chosen: string): void {
    if (chosen === "adjust") form.set({ events: undefined, events_add: [], events_remove: undefined });
    else form.set({ events: choice.events, events_add: undefined, events_remove: choice.events_excluded });
  }

  const row = (group: string) => <Group key={group} group={group} />;
  const tick = (pattern: string, label: string) => (
    <Field key={pattern} inline label={<span className="font-normal">{label}</span>}>
      <Checkbox checked={hasWhole(choice, pattern, sources)} onCheckedChange={(on) => toggle(pattern, on)} />
    </Field>
  );
  return (
    <>
      {form.inherited && (
        <div className="space-y-1.5">
          <Segmented label="How to override the events" value={way} onChange={setWay} options={WAYS} />
          <p className="text-xs text-faint">
            Later changes above {way === "adjust" ? "still reach" : "do not reach"} this level.
          </p>
        </div>
      )}
      <div className="divide-y rounded-lg border *:space-y-1 *:px-3 *:py-2">
        <div>
          {tick(EVERYTHING, "Everything, from sources and Tierhook too")}
          {tick("*", "All but sources and Tierhook, future types too")}
        </div>
        <div>{groups.map(row)}</div>
        {sources.length > 0 && (
          <div>
            <p className="text-xs text-faint">Sources</p>
            {ofSources.map(row)}
          </div>
        )}
        <div>
          {others.map((pattern) => tick(pattern, isKnown(pattern) ? pattern : `${pattern} (has not come yet)`))}
          <AnotherType onAdd={(pattern) => toggle(pattern, true)} />
        </div>
        {(form.level.scope === "global" || !form.inherited) && <WatchSwitch />}
      </div>
    </>
  );
}

/** Takes a pattern, or a type that has not come yet. Leaving the box adds it too, so that a save cannot lose it. */
function AnotherType({ onAdd }: { onAdd(pattern: string): void }): ReactNode {
  const [text, setText] = useState("");

  function add(): void {
    if (text.trim()) onAdd(text.trim());
    setText("");
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter") return;
    event.preventDefault();
    add();
  }

  const hint = "Such as `backup.failed` or `*.failed`. For a source's events, begin with its name.";
  return (
    <Field label="Another type or pattern" hint={hint}>
      <span className="flex gap-2">
        <Input
          {...VERBATIM}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onBlur={add}
          onKeyDown={onKeyDown}
        />
        <Button onClick={add}>Add</Button>
      </span>
    </Field>
  );
}

/** One stop for the Tab key: the arrows move between a group's types. */
function Group({ group }: { group: string }): ReactNode {
  const { types: known, sources, choice, toggle } = useEvents();
  const types = known.filter(({ type, own }) => !own && groupOf(type) === group);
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
            type="checkbox"
            aria-label={word === group ? group : `All ${word} events`}
            checked={isWhole || (ticked > 0 && "indeterminate")}
            onCheckedChange={(on) => toggle(group, on)}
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

/** Tierhook's own events. All reach a global target, and a watch's also those that its account or pair defines. */
function WatchSwitch(): ReactNode {
  const form = useForm();
  const { types, choice, toggle } = useEvents();
  const own = types.filter((type) => type.own);
  const doubtful = useTrial().data?.types.filter(({ passes }) => passes !== "always") ?? [];
  const ticked = own.filter(({ type }) => wants(choice, type) && !doubtful.some(({ event }) => event === type)).length;
  const isTooHigh = inForce(form, "min_level") === "urgent";
  const hint = [
    form.level.scope === "global"
      ? "When another target goes down or has dead letters, a watch is missed, or the backup or the disk fails."
      : "When a watch of this level is missed.",
    ticked > 0 && ticked < own.length && "The ticks or the condition now let only some of this through.",
    isTooHigh && "These are problems, and this target takes only what is urgent.",
  ];
  return (
    <Field inline label="Tell me here when something breaks" hint={hint.filter(Boolean).join(" ")}>
      <Switch
        checked={ticked === own.length && !isTooHigh}
        disabled={isTooHigh}
        onCheckedChange={(on) => toggle(OWN_EVENTS, on)}
      />
    </Field>
  );
}
