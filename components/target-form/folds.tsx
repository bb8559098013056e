import type { ReactNode } from "react";
import { says } from "@/components/config/level";
import { describeValue } from "@/components/config/values";
import { FIELDS, type FieldName, FOLDS, type TargetView } from "@/lib/config/fields";
import { ConditionField, ConditionReach } from "./condition-field";
import { toEntry } from "./draft";
import { type Form, followsUrlAbove, inForce, useForm } from "./form";
import { HeadersField } from "./headers-field";
import { PlainField } from "./plain-field";
import { QuietHoursField } from "./quiet-hours-field";
import { Fold } from "./setting";
import { TABLES, TableField, type TableName } from "./table-field";

/** The fields that their declarations do not say enough to draw. */
const CONTROLS: Partial<Record<FieldName, ReactNode>> = {
  headers: <HeadersField />,
  when: <ConditionField />,
  when_events: <ConditionReach />,
  quiet_hours: <QuietHoursField />,
  time_zone: (
    <PlainField name="time_zone" placeholder="The server's" suggestions={Intl.supportedValuesOf("timeZone")} />
  ),
  ca_cert: <PlainField name="ca_cert" rows={3} />,
};

export function FieldControl({ name }: { name: FieldName }): ReactNode {
  if (name in TABLES) return <TableField field={name as TableName} />;
  return CONTROLS[name] ?? <PlainField name={name} />;
}

/** These fields, each in the section that its declaration names. */
export function Folds({ fields, unfolded }: { fields: FieldName[]; unfolded?: boolean }): ReactNode {
  const form = useForm();
  return (
    <div className="-mt-3 divide-y">
      {Object.entries(FOLDS).map(([key, title]) => {
        const names = fields.filter((name) => FIELDS[name].fold === key);
        if (names.length === 0) return null;
        return (
          <Fold key={key} title={title} fields={names} summary={summaryOf(form, names)} defaultOpen={unfolded}>
            <div className="grid gap-4 sm:grid-cols-2 sm:pl-5.5">
              {followsUrlAbove(form) && names.some((name) => FIELDS[name].kind === "lane") && (
                <p className="col-span-full text-muted">
                  What has no Override belongs to the level that sets the URL. Change it there, or override the URL
                  here.
                </p>
              )}
              {names.map((name) => (
                <FieldControl key={name} name={name} />
              ))}
            </div>
          </Fold>
        );
      })}
    </div>
  );
}

function summaryOf(form: Form, fields: FieldName[]): string {
  if (fields.includes("auth") || fields.includes("signature")) {
    const parts = fields.map((field) => describeValue(field, inForce(form, field)));
    return parts.filter((part) => part !== "None").join(", ") || "None";
  }
  if (fields.includes("when")) return describeValue("when", inForce(form, "when"));
  const entry = toEntry(form.draft) as TargetView;
  const own = fields.filter((field) => says(entry, field)).length;
  if (own > 0) return `${own} set here`;
  return fields.some((field) => form.baseOf(field).origin) ? "Inherited" : "Defaults";
}
