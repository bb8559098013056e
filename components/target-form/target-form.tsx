"use client";

import { type ReactNode, useState } from "react";
import { useSaveBlock } from "@/components/config/block-saver";
import { entryIn, withEntry } from "@/components/config/entries";
import { kindOf, scopeName } from "@/components/config/scopes";
import type { LevelData } from "@/components/config/use-level";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { VERBATIM } from "@/components/ui/verbatim";
import type { FieldName, TargetView } from "@/lib/config/fields";
import { isOfUse } from "@/lib/config/protocols";
import { FORMATS, type FormatName } from "@/lib/payload/formats";
import { PERSONAL_FIELDS } from "./alert-fields";
import { holdingBase, inheritedTarget, targetBase } from "./bases";
import { CarriedQuestion, carriedAlong } from "./carried-along";
import { NeverSent } from "./condition-reach";
import { Destination } from "./destination";
import { overriding, toDraft } from "./draft";
import { DraftPreview } from "./draft-preview";
import { DraftTest } from "./draft-test";
import { EventsField, WatchSwitch } from "./events-field";
import { FieldControl, Folds } from "./folds";
import { type Form, inForce, isSetHere } from "./form-context";
import { FormPanel } from "./form-panel";
import { MissingSecrets } from "./missing-secrets";
import { checkDraft, targetEntry } from "./target-entry";
import { useDraft } from "./use-draft";
import { startFor, usePreset } from "./use-preset";

interface Props {
  level: LevelData;
  /** Absent for a new target. */
  name?: string;
  /** Opens with this field overridden. */
  override?: FieldName;
  onClose(): void;
}

export function TargetForm({ level: live, name, override, onClose }: Props): ReactNode {
  const save = useSaveBlock();
  const editing = useDraft(
    live,
    (level) =>
      name === undefined
        ? startFor(targetBase(level, name, "format", true).value)
        : toDraft(entryIn(level.block, name) ?? { name }),
    override && overriding(override, targetBase(live, name, override, false).value),
  );
  const { level, draft } = editing;
  const isNew = name === undefined;
  const inherited = inheritedTarget(level, name);
  const form: Form = {
    ...editing,
    isTarget: true,
    opensAt: override,
    inherited: inherited && { events: inherited.events, events_excluded: inherited.events_excluded },
    baseOf(field) {
      const base = targetBase(level, name, field, !inherited || draft.url !== undefined);
      return holdingBase(field, base, (other) => inForce(form, other));
    },
  };

  const kind = usePreset(form, isNew);
  const personal = FORMATS[inForce(form, "format") as FormatName].sends === "message" ? PERSONAL_FIELDS : [];
  const shownAbove = ["format", "include_paths", ...personal, ...Object.keys(kind.preset.shows ?? {})];
  // A field of another protocol shows only while it is set here, so that it can be taken away.
  const matters = (field: FieldName): boolean =>
    isOfUse(field, String(inForce(form, "url") || kind.preset.url_example)) || isSetHere(form, field);
  const [agreedOrigin, setAgreedOrigin] = useState<string>();
  const carried = carriedAlong(form);
  const question = carried && carried.origin !== agreedOrigin && (
    <CarriedQuestion
      {...carried}
      onAnswer={(patch) => {
        setAgreedOrigin(carried.origin);
        // Naming the URL clears the error that asked for this answer.
        form.set({ ...patch, url: draft.url });
      }}
    />
  );

  function checkedEntry(prefix = ""): TargetView {
    checkDraft(level, draft, isNew, prefix, Boolean(question));
    return targetEntry(level, draft);
  }

  function onSave(close: () => void): Promise<void> {
    const { targets = [] } = level.block;
    const found = targets.findIndex((entry) => entry.name === name);
    const prefix = `targets.${found < 0 ? targets.length : found}.`;
    return form.attempt(prefix, async () => {
      const entry = checkedEntry(prefix);
      const wording = isNew
        ? { title: `Add ${entry.name}?`, action: "Add target", done: `Added ${entry.name}` }
        : { title: `Save ${entry.name}?`, action: "Save", done: `Saved ${entry.name}` };
      if (await save(level, withEntry(level.block, entry), wording)) close();
    });
  }

  const here = scopeName(level.explanation.levels.at(-1) ?? { scope: level.scope, label: "" });
  const reach = { global: "It fires for every account and pair.", account: "It fires for all of its pairs.", pair: "" };
  return (
    <FormPanel
      form={form}
      title={<span className="wrap-anywhere">{name ?? "Add a target"}</span>}
      description={`At ${here}. ${inherited ? "What is grey is inherited, and follows changes above." : reach[kindOf(level.scope)]}`}
      action={isNew ? "Add target" : "Save"}
      extra={<DraftTest entry={checkedEntry} />}
      className="max-w-[70rem]"
      onSave={onSave}
      onClose={onClose}
    >
      <div className="grid grid-cols-1 items-start gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,5fr)_minmax(0,4fr)]">
        <div className="space-y-5">
          {isNew && (
            <Field label="Name" error={form.errorAt("name")} hint="Lower levels refer to it by this name.">
              <Input
                {...VERBATIM}
                placeholder="my-receiver"
                value={String(draft.name ?? "")}
                onChange={({ target }) => form.set({ name: target.value })}
              />
            </Field>
          )}
          <Destination {...kind} afterUrl={question} />
          <EventsField />
          <NeverSent />
          {level.scope === "global" && <WatchSwitch />}
          {personal.map((field) => (
            <FieldControl key={field} name={field} />
          ))}
          <MissingSecrets />
          <Folds has={(field) => !shownAbove.includes(field) && matters(field)} />
        </div>
        <div className="top-0 lg:sticky lg:[&_section]:max-h-[calc(100dvh-18rem)]">
          <DraftPreview />
        </div>
      </div>
    </FormPanel>
  );
}
