"use client";

import type { ReactNode } from "react";
import { says } from "@/components/config/entries";
import { describeValue } from "@/components/config/values";
import { FIELD_LIST, type FieldName, FOLDS, type TargetView } from "@/lib/config/fields";
import { ConditionField, ConditionReach } from "./condition-field";
import { toEntry } from "./draft";
import { type Form, followsUrlAbove, inForce, useForm } from "./form-context";
import { HeadersField } from "./headers-field";
import { PlainField } from "./plain-field";
import { Fold } from "./setting";
import { AuthField, BatchField, ClientCertField, SignatureField } from "./table-fields";
import { QuietHoursField, TimeZoneField } from "./time-fields";

/** The fields that are more than one switch, choice, number or text. */
const CONTROLS: Partial<Record<FieldName, () => ReactNode>> = {
  auth: AuthField,
  signature: SignatureField,
  client_cert: ClientCertField,
  headers: HeadersField,
  when: ConditionField,
  when_events: ConditionReach,
  batch: BatchField,
  quiet_hours: QuietHoursField,
  time_zone: TimeZoneField,
};

export function FieldControl({ name }: { name: FieldName }): ReactNode {
  const Control = CONTROLS[name];
  return Control ? <Control /> : <PlainField name={name} />;
}

export const FOLDED_FIELDS = FIELD_LIST.filter(({ fold }) => fold !== "top");

/** The fields that `has` accepts, each in the section that its declaration names. */
export function Folds({ has, unfolded }: { has(field: FieldName): boolean; unfolded?: boolean }): ReactNode {
  const form = useForm();
  return (
    <div className="-mt-3 divide-y">
      {Object.entries(FOLDS).map(([key, title]) => {
        const fields = FOLDED_FIELDS.filter(({ name, fold }) => fold === key && has(name));
        const names = fields.map(({ name }) => name);
        if (names.length === 0) return null;
        return (
          <Fold key={key} title={title} fields={names} summary={summaryOf(form, names)} unfolded={unfolded}>
            <div className="grid gap-4 sm:grid-cols-2 sm:pl-5.5">
              {followsUrlAbove(form) && fields.some(({ kind }) => kind === "lane") && (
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
