"use client";

import type { ReactNode } from "react";
import { z } from "zod";
import { CHOICES, exactDuration } from "@/components/config/values";
import { Input, Select, Textarea } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { Switch } from "@/components/ui/toggles";
import { VERBATIM } from "@/components/ui/verbatim";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { isNumberField } from "./draft";
import { canRemove, inForce, unlessDefault, useForm } from "./form-context";
import { Setting } from "./setting";

/** Where the field's own help speaks of values that the form shows under other words. */
const HINTS: Partial<Record<FieldName, string>> = {
  messages_per_minute: "Messages past this many come as one. Urgent ones are counted apart.",
  retry_on: "Any failure also retries redirects and refusals, except 410 Gone.",
  payload_form: "Minimal keeps only ids, states, numbers and booleans.",
  schema_version: "The shape of the JSON envelope.",
  allow_private_network: "Matters only while the egress policy refuses private addresses.",
  content_type: "Values are escaped for it: JSON, XML, HTML, plain text or a form.",
};

interface Props {
  name: FieldName;
  label?: string;
  hint?: ReactNode;
  placeholder?: string;
  /** The id of a `datalist` with suggestions. */
  list?: string;
}

/** A field that is one switch, choice, number or text, as its declaration says. */
export function PlainField({ name, label, placeholder, list, ...props }: Props): ReactNode {
  const form = useForm();
  const { hint = <Prose text={HINTS[name] ?? FIELDS[name].help} /> } = props;
  const setting = { name, label, hint };
  const value = inForce(form, name);
  const choices = CHOICES[name];
  const choose = (chosen: unknown) => form.set({ [name]: unlessDefault(form, name, chosen) });
  const text = {
    value: String(form.draft[name] ?? ""),
    placeholder: placeholder ?? (canRemove(form, name) ? "None" : String(form.baseOf(name).value ?? "None")),
    onChange: ({ target }: { target: { value: string } }) =>
      form.set({ [name]: target.value.trim() === "" && canRemove(form, name) ? null : target.value }),
    ...VERBATIM,
  };

  if (FIELDS[name].schema instanceof z.ZodBoolean) {
    return (
      <Setting {...setting} layout="inline" className="col-span-full">
        <Switch checked={value === true} onCheckedChange={choose} />
      </Setting>
    );
  }
  if (choices) {
    return (
      <Setting {...setting}>
        <Select value={String(value)} onChange={({ target }) => choose(Number(target.value) || target.value)}>
          {Object.entries(choices).map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </Select>
      </Setting>
    );
  }
  if (isNumberField(name)) {
    const isTime = name.endsWith("_seconds");
    const restated = isTime && typeof value === "number" && value >= 120 && value % 60 === 0;
    return (
      <Setting {...setting}>
        <span className="relative block">
          <Input inputMode="decimal" className={isTime ? "pr-32" : undefined} {...text} />
          {isTime && (
            <span className="pointer-events-none absolute top-1/2 right-2.5 -translate-y-1/2 text-xs text-faint">
              seconds{restated && ` = ${exactDuration(value)}`}
            </span>
          )}
        </span>
      </Setting>
    );
  }
  return (
    <Setting {...setting} className="col-span-full">
      {name === "template" || name === "ca_cert" ? (
        <Textarea rows={name === "template" ? 8 : 3} className="font-mono text-xs/5" {...text} />
      ) : (
        <Input
          list={list}
          inputMode={name === "url" ? "url" : undefined}
          className={name === "when" ? "font-mono" : undefined}
          {...text}
        />
      )}
    </Setting>
  );
}
