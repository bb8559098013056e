"use client";

import { type ReactNode, useState } from "react";
import { Code } from "@/components/ui/copy";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Segmented } from "@/components/ui/tabs";
import type { FieldName } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import { PRESETS } from "@/lib/payload/presets";
import { FieldControl } from "./folds";
import { unlessDefault, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { type Audience, audienceOf, type Service, type Shelves, switched, USUAL_FORMAT } from "./presets";
import { Address } from "./questions";
import { Setting } from "./setting";

const AUDIENCES = [
  { value: "person", label: "Tell a person" },
  { value: "program", label: "Send to a program" },
] as const;

interface Props {
  service: Service;
  onChoose(label: string): void;
}

/** Who gets it, through which service, and at which address. */
export function Destination({ service, onChoose }: Props): ReactNode {
  const form = useForm();
  const { draft } = form;
  const audience = audienceOf(service.format);
  const [shelves, setShelves] = useState<Shelves>({});
  const [lastFor, setLastFor] = useState<Partial<Record<Audience, Service>>>({});

  function choose(next: Service | undefined): void {
    if (!next) return;
    // A template that is inherited needs none to start from.
    const to = form.inherited && form.baseOf("template").value ? { ...next, template: undefined } : next;
    const { patch, shelves: after } = switched(draft, shelves, service, to);
    // A URL that this level overrides stays overridden.
    if (form.inherited && "url" in patch && draft.url !== undefined) patch.url ??= "";
    setShelves(after);
    setLastFor({ ...lastFor, [audience]: service });
    onChoose(next.label);
    form.set({ ...patch, format: unlessDefault(form, "format", next.format) });
  }

  const usesTemplate = FORMATS[service.format].sends === "template";
  return (
    <>
      <Setting name="format" label="What is it for?" layout="group">
        <Segmented
          label="What is it for?"
          value={audience}
          options={AUDIENCES}
          onChange={(chosen) =>
            choose(lastFor[chosen] ?? PRESETS.find(({ format }) => format === USUAL_FORMAT[chosen]))
          }
        />
        <Field label="Service" hint={service.description} error={form.errorAt("format")} className="mt-3.5">
          <Select
            value={service.label}
            onChange={({ target }) => choose(PRESETS.find(({ label }) => label === target.value))}
          >
            {PRESETS.filter(({ format }) => audienceOf(format) === audience).map(({ label }) => (
              <option key={label}>{label}</option>
            ))}
          </Select>
        </Field>
      </Setting>
      <Address key={service.label} preset={service} />
      {Object.keys(service.shows ?? {}).map((name) => (
        <FieldControl key={name} name={name as FieldName} />
      ))}
      {(usesTemplate || draft.template !== undefined || draft.content_type !== undefined) && (
        <>
          <PlainField
            name="template"
            placeholder=""
            hint={
              <>
                Liquid, with <Code>event</Code>, <Code>scope</Code>, <Code>data</Code>, <Code>message.title</Code> and{" "}
                <Code>message.body</Code>.
              </>
            }
          />
          <PlainField name="content_type" placeholder="application/json" />
        </>
      )}
    </>
  );
}
