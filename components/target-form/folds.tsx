"use client";

import { type ReactNode, useState } from "react";
import { keysOf, says } from "@/components/config/entries";
import { describeValue } from "@/components/config/values";
import { Disclosure } from "@/components/ui/disclosure";
import type { FieldName, TargetView } from "@/lib/config/fields";
import { CollapseField, MinLevelField, QuietHoursField, TimeZoneField } from "./alert-fields";
import { ConditionField } from "./condition-field";
import { ConditionReach } from "./condition-reach";
import { toEntry } from "./draft";
import { type Form, inForce, useForm } from "./form-context";
import { HeadersField } from "./headers-field";
import { PlainField } from "./plain-field";
import { AuthField, BatchField, ClientCertField, SignatureField } from "./table-fields";

interface Fold {
  title: string;
  fields: FieldName[];
}

const FOLDS: Fold[] = [
  { title: "Authentication and signature", fields: ["auth", "signature"] },
  { title: "Headers and method", fields: ["headers", "method"] },
  {
    title: "How much, and when",
    fields: ["min_level", "quiet_hours", "collapse_seconds", "messages_per_minute", "time_zone"],
  },
  { title: "Condition", fields: ["when", "when_events"] },
  {
    title: "Body",
    fields: ["format", "schema_version", "payload_form", "max_files_per_event", "include_paths", "retain"],
  },
  {
    title: "Sending and retries",
    fields: [
      "timeout_seconds",
      "max_attempts",
      "retry_base_seconds",
      "retry_max_seconds",
      "max_age_seconds",
      "retry_on",
      "enabled",
    ],
  },
  {
    title: "Queue",
    fields: [
      "concurrency",
      "rate_limit_per_second",
      "max_backlog",
      "overflow",
      "breaker_threshold",
      "breaker_probe_seconds",
      "ordered",
      "batch",
    ],
  },
  { title: "TLS and network", fields: ["verify_tls", "ca_cert", "client_cert", "allow_private_network"] },
];

const CONTROLS: Partial<Record<FieldName, () => ReactNode>> = {
  auth: AuthField,
  signature: SignatureField,
  client_cert: ClientCertField,
  headers: HeadersField,
  when: ConditionField,
  when_events: ConditionReach,
  batch: BatchField,
  min_level: MinLevelField,
  quiet_hours: QuietHoursField,
  collapse_seconds: CollapseField,
  time_zone: TimeZoneField,
};

export function FieldControl({ name }: { name: FieldName }): ReactNode {
  const Control = CONTROLS[name];
  return Control ? <Control /> : <PlainField name={name} />;
}

/** The fields that `has` accepts, in folded sections. */
export function Folds({ has, unfolded }: { has(field: FieldName): boolean; unfolded?: boolean }): ReactNode {
  const folds = FOLDS.map(({ title, fields }) => ({ title, fields: fields.filter(has) }));
  return (
    <div className={unfolded ? "-mt-3 divide-y" : "divide-y border-y"}>
      {folds.map((fold) => fold.fields.length > 0 && <FoldedFields key={fold.title} {...fold} unfolded={unfolded} />)}
    </div>
  );
}

function FoldedFields({ title, fields, unfolded }: Fold & { unfolded?: boolean }): ReactNode {
  const form = useForm();
  const keys = fields.flatMap(keysOf);
  const isJustOverridden = (key: FieldName) => form.original[key] === undefined && form.draft[key] !== undefined;
  const [open, setOpen] = useState(unfolded || keys.some(isJustOverridden));
  const hasError = keys.some(form.errorAt);
  if (hasError && !open) setOpen(true);
  const followsUrl = fields.includes("batch") && form.inherited && form.draft.url === undefined;
  return (
    <Disclosure title={title} summary={open ? undefined : summaryOf(form, fields)} open={open} onOpenChange={setOpen}>
      <div className="grid gap-4 sm:grid-cols-2 sm:pl-5.5">
        {followsUrl && (
          <p className="col-span-full text-muted">
            The queue belongs to the level that sets the URL. Change it there, or override the URL here.
          </p>
        )}
        {fields.map((name) => (
          <FieldControl key={name} name={name} />
        ))}
      </div>
    </Disclosure>
  );
}

function summaryOf(form: Form, fields: FieldName[]): string {
  if (fields.includes("auth")) {
    const parts = fields.map((field) => describeValue(field, inForce(form, field)));
    return parts.filter((part) => part !== "None").join(", ") || "None";
  }
  if (fields.includes("when")) return describeValue("when", inForce(form, "when"));
  const entry = toEntry(form.draft) as TargetView;
  const own = fields.filter((field) => says(entry, field)).length;
  if (own > 0) return fields.length === 1 ? "Set here" : `${own} set here`;
  if (fields.some((field) => form.baseOf(field).origin)) return "Inherited";
  return fields.length === 1 ? "None" : "Defaults";
}
