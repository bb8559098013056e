import type { ReactNode } from "react";
import { defaultBase } from "@/components/target-form/bases";
import { toEntry } from "@/components/target-form/draft";
import { Folds } from "@/components/target-form/folds";
import { useDraft } from "@/components/target-form/form";
import { FormPanel } from "@/components/target-form/form-panel";
import { type Defaults, defaultsSchema, FIELDS } from "@/lib/config/fields";
import { useSaveBlock } from "./block-saver";
import type { LevelData } from "./level";
import { ValueRow } from "./target-card";
import { describeValue } from "./values";

const NAMES = Object.keys(defaultsSchema.shape) as (keyof Defaults)[];

/** The defaults that this level or a higher one sets. */
export function DefaultValues({ level }: { level: LevelData }): ReactNode {
  const rows = NAMES.flatMap((name) => {
    const own = level.block.defaults?.[name];
    const { value, origin } = own === undefined ? defaultBase(level, name) : { value: own, origin: undefined };
    if (own === undefined && !origin) return [];
    const words = describeValue(name, value);
    return <ValueRow key={name} label={FIELDS[name].label} value={words} isOwn={!origin} note={origin} />;
  });
  return rows.length > 0 ? (
    <dl className="card space-y-1.5 px-4 py-3">{rows}</dl>
  ) : (
    <p className="card px-4 py-3 text-muted">None is set, so Tierhook's built-in defaults hold.</p>
  );
}

export function DefaultsForm({ level: live, onClose }: { level: LevelData; onClose(): void }): ReactNode {
  const save = useSaveBlock();
  const editing = useDraft(live, ({ block }) => block.defaults ?? {});
  const { level, draft } = editing;

  function onSave(): Promise<boolean> {
    const defaults = toEntry(draft);
    const block = { ...level.block, defaults: Object.keys(defaults).length > 0 ? defaults : undefined };
    return save(level, block, { title: "Save the defaults?", action: "Save", done: "Saved the defaults" });
  }

  return (
    <FormPanel
      form={{ ...editing, baseOf: (field) => defaultBase(level, field) }}
      title="Defaults"
      description="For every target here and below, inherited ones too. A value set on a target beats them."
      action="Save"
      className="max-w-2xl"
      path="defaults."
      onSave={onSave}
      onClose={onClose}
    >
      <Folds fields={NAMES} unfolded />
    </FormPanel>
  );
}
