import type { ReactNode } from "react";
import { State } from "@/components/ui/badge";
import { Checkbox } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { ConditionTrial } from "@/lib/config-edit/preview";
import { covers } from "@/lib/events/patterns";
import type { Outlook } from "@/lib/payload/condition";
import { canRemove, eventsInForce, inForce, isInherited, isSetHere, useForm } from "./form";
import { PlainField } from "./plain-field";
import { GroupError, Setting } from "./setting";
import { usePreview } from "./use-preview";

/** The draft's condition, tried on the types that it wants and on their latest events. */
export function useTrial(): { data?: ConditionTrial; problem?: string } {
  const form = useForm();
  const when = inForce(form, "when") as string | undefined;
  const when_events = inForce(form, "when_events") as string[] | undefined;
  const { events, events_excluded } = eventsInForce(form);
  const draft = when ? { when, when_events, events, events_excluded, scope: form.level.scope, limit: 10 } : null;
  return usePreview("POST /api/previews/condition", draft);
}

/** `when`, tried on the latest events that the target would otherwise get. */
export function ConditionField(): ReactNode {
  const form = useForm();
  const { data, problem } = useTrial();
  return (
    <>
      <PlainField name="when" label="Send only if" placeholder="Always" className="font-mono" />
      <div aria-live="polite" className="col-span-full empty:hidden">
        {problem ? !form.errorAt("when") && <p className="text-xs text-bad">{problem}</p> : data && <Trial {...data} />}
      </div>
    </>
  );
}

function Trial({ items }: ConditionTrial): ReactNode {
  if (items.length === 0) return <p className="text-muted">It is valid. There is no recent event to try it on.</p>;
  const sent = items.filter(({ holds }) => holds).length;
  return (
    <div className="rounded-lg border">
      <p className="border-b px-3 py-2 text-muted">
        {sent} of the last {plural(items.length, "event")} would meet it.
      </p>
      <ul aria-label="Recent events" className="space-y-1 px-3 py-2 text-xs/5">
        {items.map(({ event_id, event, occurred_at, pair, holds }) => (
          <li key={event_id} className="flex gap-3">
            <State tone={holds ? "good" : "neutral"} className="w-22 shrink-0">
              {holds ? "Meets it" : "Passed over"}
            </State>
            <span className="min-w-0 flex-1 truncate">
              {event} <span className="text-faint">{pair?.label}</span>
            </span>
            <span className="text-faint">
              <RelativeTime time={occurred_at} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

const OUTLOOKS = {
  always: ["good", "Always passes"],
  sometimes: ["info", "Passes if it holds"],
  never: ["warn", "Never passes"],
} as const;

/** `when_events`: for each ticked type, whether the condition applies to it, and whether it can ever pass. */
export function ConditionReach(): ReactNode {
  const form = useForm();
  const types = useTrial().data?.types ?? [];
  const limit = inForce(form, "when_events") as string[] | undefined;
  const isChosen = (type: string): boolean => limit?.some((pattern) => covers(pattern, type)) ?? false;
  const isEditable = isSetHere(form, "when_events") || !isInherited(form, "when_events");

  function choose(type: string, on: boolean): void {
    const kept = limit?.filter((pattern) => !covers(pattern, type)) ?? [];
    const others = types.map(({ event }) => event).filter((other) => other !== type && isChosen(other));
    const spelledOut = others.filter((other) => !kept.some((pattern) => covers(pattern, other)));
    const chosen = [...kept, ...spelledOut, ...(on ? [type] : [])];
    form.set({ when_events: chosen.length === 0 && canRemove(form, "when_events") ? null : chosen });
  }

  const inheritedAs = limit ? undefined : "Every event";
  const unlimited = types.length > 0 ? "Every event. Tick types to limit it to those." : "Every event.";
  return (
    <>
      <Setting name="when_events" layout="group" className="col-span-full" inheritedAs={inheritedAs}>
        <p className="text-xs text-faint">{limit ? `Only ${limit.join(", ")}. Other events pass.` : unlimited}</p>
        <GroupError error={form.errorAt("when_events")} />
      </Setting>
      <ul
        aria-label="The condition by type"
        className="col-span-full max-h-72 divide-y overflow-y-auto rounded-lg border empty:hidden"
      >
        {types.map((outlook) => (
          <li key={outlook.event} className="flex flex-wrap items-center gap-x-3 px-3 py-1.5 text-xs/5">
            <Checkbox
              aria-label={`Limit the condition to ${outlook.event}`}
              checked={isChosen(outlook.event)}
              onCheckedChange={(on) => choose(outlook.event, on)}
              className={isEditable ? undefined : "hidden"}
            />
            <span className="min-w-0 flex-1 wrap-anywhere">{outlook.event}</span>
            <Verdict {...outlook} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Verdict({ passes, lacks }: Outlook): ReactNode {
  const [tone, words] = OUTLOOKS[passes];
  const lack = passes === "never" && lacks.length > 0 ? `: no ${lacks.join(", ")}` : "";
  return <State tone={tone}>{words + lack}</State>;
}

/** Stands by the ticked events, because the condition may be folded away. */
export function NeverSent(): ReactNode {
  const { data, problem } = useTrial();
  const never = problem ? [] : (data?.types ?? []).filter(({ passes }) => passes === "never").map(({ event }) => event);
  if (never.length === 0) return null;
  return (
    <Notice tone="warn" title="The condition never passes for some ticked events">
      {never.slice(0, 5).join(", ")}
      {never.length > 5 && ` and ${never.length - 5} more`}. Under Condition, limit it to the types that it is about.
    </Notice>
  );
}
