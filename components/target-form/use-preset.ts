"use client";

import { useState } from "react";
import type { FieldName } from "@/lib/config/fields";
import { FORMATS, type FormatName } from "@/lib/payload/formats";
import type { Preset } from "@/lib/payload/formats/format";
import { PRESETS, presetAt } from "@/lib/payload/presets";
import type { Draft } from "./draft";
import { EVERYDAY_EVENTS, URGENT_EVENTS } from "./event-choice";
import { type Form, inForce, unlessDefault } from "./form-context";

export interface PresetChoice {
  preset: Preset;
  choose(label: string): void;
}

/** What a new target starts with. A push or chat service checks no signature, and its reader wants few messages. */
export function startFor(format: unknown, preset = FORMATS[format as FormatName].presets[0]): Draft {
  if (FORMATS[format as FormatName].sends === "message") return { events: URGENT_EVENTS, signature: undefined };
  return { events: EVERYDAY_EVENTS, signature: /^http/.test(preset.url_example) ? { scheme: "standard" } : undefined };
}

/** The fields that a preset's questions make. */
export function askedFields({ questions }: Preset): FieldName[] {
  if (!questions) return [];
  const unanswered = Object.fromEntries(Object.keys(questions.ask).map((name) => [name, ""]));
  return Object.keys(questions.write(unanswered)) as FieldName[];
}

/** The fields that mean nothing to another kind of receiver, or that must not reach one. */
function fieldsOf(preset: Preset): FieldName[] {
  const shown = Object.keys(preset.shows ?? {}) as FieldName[];
  return [...askedFields(preset), ...shown, ...(preset.template ? (["template", "content_type"] as const) : [])];
}

/** The kind of receiver. What was typed for one is put aside when another is chosen, and comes back with it. */
export function usePreset(form: Form, isNew: boolean): PresetChoice {
  const { draft } = form;
  const format = inForce(form, "format") as FormatName;
  const url = String(inForce(form, "url") ?? "");
  const [chosen, setChosen] = useState(presetAt(url)?.label);
  const [putAside, setPutAside] = useState<Record<string, Draft>>({});
  const { presets } = FORMATS[format];
  const preset = presets.find(({ label }) => label === chosen) ?? presets[0];
  const shelfOf = (one: Preset, field: FieldName): string => (fieldsOf(one).includes(field) ? one.label : "");

  function choose(label: string): void {
    const next = PRESETS.find((other) => other.label === label);
    if (!next) return;
    const patch: Draft = { format: unlessDefault(form, "format", next.format) };
    const starts: Draft = { template: form.baseOf("template").value ? undefined : next.template, ...next.shows };
    const shelves = structuredClone(putAside);
    for (const field of new Set([...fieldsOf(preset), ...fieldsOf(next)])) {
      const [from, to] = [shelfOf(preset, field), shelfOf(next, field)];
      shelves[from] = { ...shelves[from], [field]: draft[field] };
      const suits = field === "url" ? next.questions?.read({ ...draft, url }) : from === "" && field === "template";
      patch[field] = shelves[to]?.[field] ?? (suits ? draft[field] : undefined) ?? starts[field];
      // A URL that this level overrides stays overridden.
      if (field === "url" && draft.url !== undefined) patch.url ??= "";
    }
    const [was, is] = [startFor(format, preset), startFor(next.format, next)];
    for (const field of isNew ? (["events", "signature"] as const) : []) {
      if (JSON.stringify(draft[field]) === JSON.stringify(was[field])) patch[field] = is[field];
    }
    setPutAside(shelves);
    setChosen(label);
    form.set(patch);
  }

  return { preset, choose };
}
