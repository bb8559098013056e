import { type ReactNode, useState } from "react";
import { cleared, keysOf } from "@/components/config/level";
import { describeEvents, describeValue } from "@/components/config/values";
import { Checkbox, CheckField, Field } from "@/components/ui/field";
import { EVERYTHING } from "@/lib/events/patterns";
import { type EventLists, isAnswer, SHORT_ANSWERS, type ShortAnswer } from "./event-choice";
import { Ticks } from "./event-ticks";
import { eventsInForce, inForce, useForm } from "./form";
import { audienceOf } from "./presets";
import { GroupError, Setting } from "./setting";

/** What to hear: one of two short answers, or a choice type by type. */
export function EventsField(): ReactNode {
  const form = useForm();
  const choice = eventsInForce(form);
  const audience = audienceOf(inForce(form, "format"));
  const answers = SHORT_ANSWERS[audience];
  const level = inForce(form, "min_level");
  // Ticks can add up to a short answer, and the list must not close under the pointer then.
  const [isChoosing, setChoosing] = useState(false);
  const current = isChoosing ? undefined : answers.find((answer) => isAnswer(answer, choice, level));
  const error = keysOf("events").map(form.errorAt).find(Boolean);

  function give(answer: ShortAnswer): void {
    // A new target's usual answer is left unsaid, so that it follows the kind of receiver.
    const { events, min_level } =
      form.name === undefined && answer === answers[0] ? ({} as Partial<ShortAnswer>) : answer;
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
      {answers.map((answer) => (
        <Field key={answer.label} inline label={answer.label} hint={hintOf(answer)}>
          <Checkbox type="radio" name="hearing" checked={answer === current} onChange={() => give(answer)} />
        </Field>
      ))}
      <CheckField type="radio" name="hearing" label="Let me choose" checked={!current} onChange={beginChoosing} />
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
