"use client";

import type { ReactNode } from "react";
import { State } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { Checkbox } from "@/components/ui/toggles";
import { covers } from "@/lib/events/patterns";
import type { Outlook } from "@/lib/payload/outlook";
import { useTrial } from "./condition-field";
import { canRemove, inForce, isInherited, isSetHere, useForm } from "./form-context";
import { GroupError, Setting } from "./setting";

const OUTLOOKS = {
  always: ["good", "Always sent"],
  sometimes: ["info", "Sent if it holds"],
  never: ["warn", "Never sent"],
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

  const list = types.length > 0 && (
    <ul
      aria-label="The condition by type"
      className="col-span-full max-h-72 divide-y overflow-y-auto rounded-lg border"
    >
      {types.map((outlook) => (
        <li key={outlook.event} className="flex flex-wrap items-center gap-x-3 px-3 py-1.5 text-xs/5">
          <Checkbox
            aria-label={`Limit the condition to ${outlook.event}`}
            checked={isChosen(outlook.event)}
            onCheckedChange={(on) => choose(outlook.event, on === true)}
            className={isEditable ? undefined : "hidden"}
          />
          <span className="min-w-0 flex-1 wrap-anywhere">{outlook.event}</span>
          <Verdict {...outlook} />
        </li>
      ))}
    </ul>
  );
  return (
    <>
      <Setting
        name="when_events"
        layout="group"
        className="col-span-full"
        inheritedAs={limit ? undefined : "Every event"}
      >
        <p className="text-xs text-faint">
          {limit
            ? `Only ${limit.join(", ")}. Other events pass.`
            : `Every event.${list ? " Tick types to limit it to those." : ""}`}
        </p>
        <GroupError error={form.errorAt("when_events")} />
      </Setting>
      {list}
    </>
  );
}

function Verdict({ passes, lacks }: Outlook): ReactNode {
  const [tone, words] = OUTLOOKS[passes];
  return (
    <State tone={tone}>{passes === "never" && lacks.length > 0 ? `${words}: no ${lacks.join(", ")}` : words}</State>
  );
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
