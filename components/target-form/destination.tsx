"use client";

import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";
import { Code } from "@/components/ui/copy";
import type { FieldName } from "@/lib/config/fields";
import { FORMATS, type FormatName } from "@/lib/payload/formats";
import { PRESETS } from "@/lib/payload/presets";
import { FieldControl } from "./folds";
import { inForce, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { Address } from "./questions";
import { GroupError, Setting } from "./setting";
import type { PresetChoice } from "./use-preset";

/** The kind of receiver, its address, and what goes with the two. */
export function Destination({ preset, choose, afterUrl }: PresetChoice & { afterUrl: ReactNode }): ReactNode {
  const form = useForm();
  const { draft } = form;
  const usesTemplate = FORMATS[inForce(form, "format") as FormatName].sends === "template";
  const url = String(inForce(form, "url") ?? "");
  const host = URL.canParse(url) && new URL(url).host;
  const where = host ? <span className="font-medium text-muted wrap-anywhere">{host}</span> : "the receiver";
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
      <Address key={preset.label} preset={preset} />
      {Object.keys(preset.shows ?? {}).map((name) => (
        <FieldControl key={name} name={name as FieldName} />
      ))}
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
