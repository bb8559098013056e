import type { ReactNode } from "react";
import { describeValue } from "@/components/config/values";
import { Checkbox, Field, Input, Switch } from "@/components/ui/field";
import { capital } from "@/components/ui/format";
import { FIELDS, WEEKDAYS } from "@/lib/config/fields";
import { canRemove, inForce, useForm } from "./form";
import { Fold, GroupError, Setting } from "./setting";
import { useTable } from "./table-field";

const NIGHT = { from: "22:00", to: "07:00" };
const WHOLE_DAY = { from: "00:00", to: "24:00" };

export function QuietHoursField(): ReactNode {
  const form = useForm();
  const hours = form.draft.quiet_hours;
  const zone = String(inForce(form, "time_zone") ?? "the server's time zone");

  function toggle(on: boolean): void {
    if (on) form.set({ quiet_hours: form.original.quiet_hours || NIGHT });
    else if (canRemove(form, "quiet_hours")) form.set({ quiet_hours: null });
    else form.set({ quiet_hours: form.inherited ? "" : undefined });
  }

  const summary = `${describeValue("quiet_hours", hours)}, in ${zone}`;
  const error = form.refusal?.fields.find(({ path }) => path === "quiet_hours")?.message;
  return (
    <Setting name="quiet_hours" layout="group" className="col-span-full">
      <Field inline label="Not at night" hint={FIELDS.quiet_hours.hint} error={error}>
        <Switch checked={Boolean(hours)} onCheckedChange={toggle} />
      </Field>
      {Boolean(hours) && (
        <Fold title="Hours and days" fields={["quiet_hours"]} summary={summary}>
          <Hours zone={zone} />
        </Fold>
      )}
    </Setting>
  );
}

function Hours({ zone }: { zone: string }): ReactNode {
  const form = useForm();
  const [members, patch] = useTable("quiet_hours");
  const days = (members.days as string[] | undefined) ?? WEEKDAYS;
  const daysError = form.errorAt("quiet_hours.days");
  const isWholeDay = members.from === WHOLE_DAY.from && members.to === WHOLE_DAY.to;
  const wholeDayError = isWholeDay ? form.errorAt("quiet_hours.to") : undefined;

  function tick(day: string, on: boolean): void {
    const ticked = WEEKDAYS.filter((each) => (each === day ? on : days.includes(each as never)));
    patch({ days: ticked.length === WEEKDAYS.length ? undefined : ticked });
  }

  const time = (name: "from" | "to", label: string, hint?: string) => (
    <Field label={label} hint={hint} error={form.errorAt(`quiet_hours.${name}`)}>
      <Input
        type="time"
        // The browser's box knows midnight only as 00:00, which ends the hours at the same moment.
        value={String(members[name] ?? "").replace("24:00", "00:00")}
        onChange={({ target }) => patch({ [name]: target.value })}
      />
    </Field>
  );
  return (
    <div className="grid grid-cols-2 gap-x-4 gap-y-3 sm:pl-5.5">
      <Field inline label="The whole day" error={wholeDayError} className="col-span-full">
        <Checkbox checked={isWholeDay} onCheckedChange={(on) => patch(on ? WHOLE_DAY : NIGHT)} />
      </Field>
      {!isWholeDay && time("from", "From", `In ${zone}.`)}
      {!isWholeDay && time("to", "Until")}
      <fieldset className="col-span-full space-y-1.5">
        <legend className="font-medium">{isWholeDay ? "On" : "Starting on"}</legend>
        <div className="flex flex-wrap gap-x-4 gap-y-3">
          {WEEKDAYS.map((day) => (
            <Field key={day} inline label={capital(day)} className="gap-1.5">
              <Checkbox checked={days.includes(day)} onCheckedChange={(on) => tick(day, on)} />
            </Field>
          ))}
        </div>
        <GroupError error={daysError && (days.length === 0 ? "Tick at least one day." : daysError)} />
      </fieldset>
    </div>
  );
}
