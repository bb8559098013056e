"use client";

import { type ReactNode, useId } from "react";
import { Field } from "@/components/ui/field";
import { capital } from "@/components/ui/format";
import { Input } from "@/components/ui/input";
import { Checkbox, Switch } from "@/components/ui/toggles";
import { type FieldName, WEEKDAYS } from "@/lib/config/fields";
import { canRemove, inForce, useForm } from "./form-context";
import { useTable } from "./members";
import { PlainField } from "./plain-field";
import { GroupError, Setting } from "./setting";

/** The choices that a target for people shows without unfolding. */
export const PERSONAL_FIELDS: FieldName[] = ["min_level", "quiet_hours"];

export function MinLevelField(): ReactNode {
  return <PlainField name="min_level" hint="Who hears of a problem also hears when it is over." />;
}

export function CollapseField(): ReactNode {
  return (
    <PlainField
      name="collapse_seconds"
      placeholder={useForm().isTarget ? undefined : "300 for people"}
      hint="The same message within this time waits, and all come as one. 0 sends each by itself, however many."
    />
  );
}

export function TimeZoneField(): ReactNode {
  const id = useId();
  return (
    <>
      <PlainField
        name="time_zone"
        placeholder="The server's"
        list={id}
        hint="For quiet hours, and the times in messages."
      />
      <datalist id={id}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}

export function QuietHoursField(): ReactNode {
  const form = useForm();
  const isOn = Boolean(form.draft.quiet_hours);
  const zone = inForce(form, "time_zone");

  function turn(on: boolean): void {
    // A server often keeps UTC, and night is where the person is.
    const here = zone ? {} : { time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
    if (on) form.set({ quiet_hours: form.original.quiet_hours || { from: "22:00", to: "07:00" }, ...here });
    else form.set({ quiet_hours: canRemove(form, "quiet_hours") ? null : form.inherited && "" });
  }

  const hint = "Only urgent messages come in these hours. The rest come afterwards, as one.";
  const error = form.refusal?.fields.find(({ path }) => path === "quiet_hours")?.message;
  return (
    <Setting name="quiet_hours" layout="group" className="col-span-full">
      <Field inline label="Not at night" hint={hint} error={error}>
        <Switch checked={isOn} onCheckedChange={turn} />
      </Field>
      {isOn && <Hours zone={zone ? String(zone) : "the server's time zone"} />}
    </Setting>
  );
}

function Hours({ zone }: { zone: string }): ReactNode {
  const form = useForm();
  const { members, patch } = useTable("quiet_hours");
  const days = (members.days as string[] | undefined) ?? WEEKDAYS;

  function tick(day: string, on: boolean): void {
    const ticked = WEEKDAYS.filter((each) => (each === day ? on : days.includes(each as never)));
    patch({ days: ticked.length === WEEKDAYS.length ? undefined : ticked });
  }

  const time = (name: "from" | "to", label: string, hint?: string) => (
    <Field label={label} hint={hint} error={form.errorAt(`quiet_hours.${name}`)}>
      <Input
        type="time"
        value={String(members[name] ?? "")}
        onChange={({ target }) => patch({ [name]: target.value })}
      />
    </Field>
  );
  return (
    <div className="mt-1.5 grid grid-cols-2 gap-x-4 gap-y-3">
      {time("from", "From", `In ${zone}.`)}
      {time("to", "Until")}
      <fieldset className="col-span-full space-y-1.5">
        <legend className="font-medium">Starting on</legend>
        <div className="flex flex-wrap gap-x-4 gap-y-3">
          {WEEKDAYS.map((day) => (
            <Field key={day} inline label={capital(day)} className="gap-1.5">
              <Checkbox checked={days.includes(day)} onCheckedChange={(on) => tick(day, on === true)} />
            </Field>
          ))}
        </div>
        <GroupError error={form.errorAt("quiet_hours.days") && "Tick at least one day."} />
      </fieldset>
    </div>
  );
}
