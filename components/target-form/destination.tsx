"use client";

import { RadioGroup } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Code } from "@/components/ui/copy";
import { FORMATS, type FormatName } from "@/lib/payload/formats";
import { PRESETS, presetAt } from "@/lib/payload/presets";
import type { Draft } from "./draft";
import { EVERYDAY_EVENTS, URGENT_EVENTS } from "./event-choice";
import { inForce, isInherited, unlessDefault, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { GroupError, Setting } from "./setting";

/** What a new target starts with. A push or chat service checks no signature, and its reader wants few messages. */
export function startFor(format: unknown): Draft {
  return FORMATS[format as FormatName].sends === "message"
    ? { events: URGENT_EVENTS, signature: undefined }
    : { events: EVERYDAY_EVENTS, signature: { scheme: "standard" } };
}

/** The kind of receiver, its URL, and what goes with the two. */
export function Destination({ isNew, afterUrl }: { isNew: boolean; afterUrl: ReactNode }): ReactNode {
  const form = useForm();
  const { draft } = form;
  const format = inForce(form, "format") as FormatName;
  const usesTemplate = FORMATS[format].sends === "template";
  const url = String(inForce(form, "url") ?? "");
  const [chosen, setChosen] = useState(presetAt(url)?.label);
  const [putAside, setPutAside] = useState<Draft>();
  const { presets } = FORMATS[format];
  const preset = presets.find(({ label }) => label === chosen) ?? presets[0];

  function choose(label: string): void {
    const next = PRESETS.find((other) => other.label === label);
    if (!next) return;
    const patch: Draft = { format: unlessDefault(form, "format", next.format) };
    if (next.template) {
      Object.assign(patch, putAside ?? { template: inForce(form, "template") ? draft.template : next.template });
    } else if (usesTemplate) {
      setPutAside({ template: draft.template, content_type: draft.content_type });
      Object.assign(patch, { template: undefined, content_type: undefined });
    }
    const [was, is] = [startFor(format), startFor(next.format)];
    for (const field of isNew ? (["events", "signature"] as const) : []) {
      if (JSON.stringify(draft[field]) === JSON.stringify(was[field])) patch[field] = is[field];
    }
    setChosen(label);
    form.set(patch);
  }

  const host = URL.canParse(url) && new URL(url).host;
  const where = host ? <span className="font-medium text-muted wrap-anywhere">{host}</span> : "this host";
  return (
    <>
      <Setting name="format" layout="group" hint={preset.description}>
        <RadioGroup.Root
          aria-label="Kind of receiver"
          value={preset.label}
          onValueChange={choose}
          className="flex flex-wrap gap-1.5"
        >
          {PRESETS.map(({ label }) => (
            <RadioGroup.Item
              key={label}
              value={label}
              className="h-7 rounded-md border border-line-strong px-2.5 text-xs font-medium text-muted shadow-control hover:bg-sunken aria-checked:border-ink aria-checked:bg-ink aria-checked:text-inverse max-md:h-8"
            >
              {label}
            </RadioGroup.Item>
          ))}
        </RadioGroup.Root>
        <GroupError error={form.errorAt("format")} />
      </Setting>
      <PlainField
        name="url"
        placeholder={preset.url_example}
        hint={isInherited(form, "url") ? "A URL of its own gives this level a queue of its own." : preset.url_hint}
      />
      {afterUrl}
      <PlainField
        name="include_paths"
        hint={
          inForce(form, "include_paths") ? (
            <>File and folder names will be sent to {where}.</>
          ) : (
            <>No file or folder name will be sent to {where}: only counts, sizes and hashes.</>
          )
        }
      />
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
