"use client";

import { Check } from "lucide-react";
import { Checkbox as Radix, Toolbar } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useState } from "react";
import { cleared } from "@/components/config/entries";
import { describeEvents, describeValue } from "@/components/config/values";
import { Button } from "@/components/ui/button";
import { Field, useFieldControl } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { Segmented } from "@/components/ui/tabs";
import { Checkbox, Switch } from "@/components/ui/toggles";
import { VERBATIM } from "@/components/ui/verbatim";
import { covers, EVERYTHING, wants } from "@/lib/events/patterns";
import {
  type EventLists,
  groupOf,
  hasWhole,
  isAnswer,
  OWN_EVENTS,
  SHORT_ANSWERS,
  type ShortAnswer,
} from "./event-choice";
import { inForce, useForm } from "./form-context";
import { audienceOf } from "./presets";
import { GroupError, Setting } from "./setting";
import { type Events, useEvents, useTrial } from "./use-events";

/** What to hear: one of two short answers, or a choice type by type. */
export function EventsField(): ReactNode {
  const form = useForm();
  const { choice } = useEvents();
  const audience = audienceOf(inForce(form, "format"));
  const answers = SHORT_ANSWERS[audience];
  const level = inForce(form, "min_level");
  // Ticks can add up to a short answer, and the list must not close under the pointer then.
  const [isChoosing, setChoosing] = useState(false);
  const current = isChoosing ? undefined : answers.find((answer) => isAnswer(answer, choice, level));
  const error = ["events", "events_add", "events_remove"].map(form.errorAt).find(Boolean);

  function give(answer: ShortAnswer): void {
    // A new target's usual answer is left unsaid, so that it follows the kind of receiver.
    const { events, min_level } = form.isNew && answer === answers[0] ? ({} as Partial<ShortAnswer>) : answer;
    setChoosing(false);
    form.set({ ...cleared("events"), events, ...(answer.min_level && { min_level }) });
  }

  /** A saved list is there to be edited. Otherwise the ticks begin with none, whatever the short answer was. */
  function beginChoosing(): void {
    const { events, events_add = [], events_remove } = form.original as EventLists;
    const lists = form.inherited
      ? { events, events_add, events_remove }
      : { events: events?.filter((pattern) => pattern !== EVERYTHING) ?? [] };
    setChoosing(true);
    form.set({ ...lists, ...(current?.min_level && { min_level: undefined }) });
  }

  const hintOf = ({ hint, own }: ShortAnswer): string =>
    own && form.level.scope === "global" ? `${hint} ${own}` : hint;
  const label = audience === "person" ? "What to hear" : "Events";
  return (
    <Setting name="events" label={label} layout="group" inheritedAs={describeEvents(choice)}>
      {[...answers, undefined].map((answer) => (
        <Field
          key={answer?.label ?? ""}
          inline
          label={answer?.label ?? "Let me choose"}
          hint={answer && hintOf(answer)}
        >
          <Radio
            name="hearing"
            checked={answer === current}
            onChange={() => (answer ? give(answer) : beginChoosing())}
          />
        </Field>
      ))}
      {!current && <Ticks />}
      {level !== "quiet" && !current?.min_level && (
        <p className="text-xs text-muted">
          “What to send”, under More settings, narrows these to: {describeValue("min_level", level).toLowerCase()}.
        </p>
      )}
      <GroupError error={error && (choice.events.length === 0 ? "Tick at least one event." : error)} />
    </Setting>
  );
}

function Radio(props: ComponentProps<"input">): ReactNode {
  return <input type="radio" className="size-4 accent-ink" {...useFieldControl()} {...props} />;
}

const WAYS = [
  { value: "adjust", label: "Adjust the inherited list" },
  { value: "replace", label: "Replace it" },
];

function Ticks(): ReactNode {
  const form = useForm();
  const events = useEvents();
  const { types, sources, choice, toggle } = events;
  const ordinary = types.filter(({ own }) => !own);
  const ofSources = sources.map((name) => `${name}.*`);
  const groups = [...new Set(ordinary.map(({ type }) => groupOf(type)))].filter((group) => !ofSources.includes(group));
  const drawn = [EVERYTHING, "*", OWN_EVENTS, ...groups, ...ofSources, ...ordinary.map(({ type }) => type)];
  const others = [...new Set([...choice.events, ...choice.events_excluded])].filter(
    (pattern) => !drawn.includes(pattern),
  );
  const isKnown = (pattern: string): boolean => types.some(({ type }) => covers(pattern, type));
  const way = form.draft.events ? "replace" : "adjust";

  function setWay(chosen: string): void {
    if (chosen === "adjust") form.set({ events: undefined, events_add: [], events_remove: undefined });
    else form.set({ events: choice.events, events_add: undefined, events_remove: choice.events_excluded });
  }

  const row = (group: string) => (
    <Group key={group} {...events} group={group} types={ordinary.filter(({ type }) => groupOf(type) === group)} />
  );
  const tick = (pattern: string, label: string) => (
    <Field key={pattern} inline label={<span className="font-normal wrap-anywhere">{label}</span>}>
      <Checkbox checked={hasWhole(choice, pattern, sources)} onCheckedChange={(on) => toggle(pattern, on === true)} />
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
    <Field label="Another type or pattern" hint={<Prose text={hint} />}>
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

/** Tierhook's own events. All reach a global target, and a watch's also those that its account or pair defines. */
function WatchSwitch(): ReactNode {
  const form = useForm();
  const { types, choice, toggle } = useEvents();
  const own = types.filter((type) => type.own);
  const held = useTrial().data?.types.filter(({ passes }) => passes !== "always") ?? [];
  const ticked = own.filter(({ type }) => wants(choice, type) && !held.some(({ event }) => event === type)).length;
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
