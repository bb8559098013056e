"use client";

import type { ReactNode } from "react";
import { useSaveBlock } from "@/components/config/block-saver";
import type { LevelData } from "@/components/config/use-level";
import { defaultsSchema } from "@/lib/config/fields";
import { defaultBase } from "./bases";
import { toEntry } from "./draft";
import { Folds } from "./folds";
import type { Form } from "./form-context";
import { FormPanel } from "./form-panel";
import { useDraft } from "./use-draft";

export function DefaultsForm({ level: live, onClose }: { level: LevelData; onClose(): void }): ReactNode {
  const save = useSaveBlock();
  const editing = useDraft(live, ({ block }) => block.defaults ?? {});
  const { level, draft } = editing;
  const form: Form = { ...editing, baseOf: (field) => defaultBase(level, field) };

  function onSave(close: () => void): Promise<void> {
    return form.attempt("defaults.", async () => {
      const defaults = toEntry(draft);
      const block = { ...level.block, defaults: Object.keys(defaults).length > 0 ? defaults : undefined };
      if (await save(level, block, { title: "Save the defaults?", action: "Save", done: "Saved the defaults" }))
        close();
    });
  }

  return (
    <FormPanel
      form={form}
      title="Defaults"
      description="For every target here and below, inherited ones too. A value set on a target beats them."
      action="Save"
      className="max-w-2xl"
      onSave={onSave}
      onClose={onClose}
    >
      <Folds has={(field) => field in defaultsSchema.shape} unfolded />
    </FormPanel>
  );
}
