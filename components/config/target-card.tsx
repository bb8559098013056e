"use client";

import { Ellipsis, FlaskConical, Pencil, TextCursorInput, Trash2, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { RenameDialog } from "@/components/lanes/rename-dialog";
import { describeSource, targetBase } from "@/components/target-form/bases";
import { type Draft, resetting, toDraft } from "@/components/target-form/draft";
import { targetEntry } from "@/components/target-form/target-entry";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton, TextButton } from "@/components/ui/button";
import { capital } from "@/components/ui/format";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Switch } from "@/components/ui/toggles";
import { FIELD_LIST, FIELDS, type FieldName, setsUrl } from "@/lib/config/fields";
import type { TestResult } from "@/lib/controls/test-send";
import { EVERYTHING } from "@/lib/events/patterns";
import { useSaveBlock } from "./block-saver";
import { entryIn, says, withEntry, withoutEntry } from "./entries";
import { withNames } from "./scopes";
import { TestOutcome } from "./test-outcome";
import type { ExplainedTarget, LevelData } from "./use-level";
import { ValueRow } from "./value-row";
import { describeField } from "./values";

interface Props {
  level: LevelData;
  target: ExplainedTarget;
  canEdit: boolean;
  onEdit(override?: FieldName): void;
}

/** A target as it is at one level: each value that some level set, and which level that was. */
export function TargetCard({ level, target, canEdit, onEdit }: Props): ReactNode {
  const { name, effective, dropped, steps } = target;
  const save = useSaveBlock();
  const hasAddress = Boolean(effective.url || effective.url_env);
  const canTest = useCan("operator") && hasAddress;
  const [result, setResult] = useState<TestResult>();
  const [renaming, setRenaming] = useState(false);
  const entry = entryIn(level.block, name);
  const isDefinedHere = steps.at(-1)?.action === "defines";

  const test = useAction(async () => {
    setResult(undefined);
    setResult(await api("POST /api/webhooks/test", { body: { scope: level.scope, name } }));
  });
  const patch = useAction((fields: Draft, title: string, action: string, done: string) => {
    const patched = targetEntry(level, { ...toDraft({ ...entry, name }), ...fields });
    return save(level, withEntry(level.block, patched), { title, action, done });
  });
  const remove = useAction(() =>
    save(
      level,
      withoutEntry(level.block, name),
      isDefinedHere
        ? {
            title: `Delete ${name}?`,
            caution: "What waits in its queue becomes dead letters. Its history stays.",
            action: "Delete target",
            done: `Deleted ${name}`,
            danger: true,
          }
        : { title: `Reset all of ${name}?`, action: "Reset all", done: `${name} inherits everything again` },
    ),
  );

  function setEnabled(on: boolean): void {
    const enabled = on === targetBase(level, name, "enabled", true).value ? undefined : on;
    const word = on ? "on" : "off";
    patch.run({ enabled }, `Switch ${name} ${word}?`, `Switch ${word}`, `Switched ${name} ${word}`);
  }

  function reset(field: FieldName): void {
    const { label } = FIELDS[field];
    const fields = resetting(field, toDraft({ ...entry, name }), targetBase(level, name, field, false).value);
    patch.run(fields, `Reset ${label} of ${name}?`, "Reset", `${label} is inherited again`);
  }

  // What comes from a level's defaults is the same for every target, and is listed once, below them.
  const shown = FIELD_LIST.filter(({ name: field, kind }) => {
    // A person's target has these two without anyone setting them.
    const isUsual = ["events", "min_level"].includes(field) && effective.events.includes(EVERYTHING);
    const isSet = isUsual || steps.some(({ set }) => says(set, field));
    return isSet && kind !== "own" && field !== "enabled" && field !== "url_env";
  });
  return (
    <section data-row aria-label={name} className="card">
      <div className="flex items-center gap-3 py-2.5 pr-3 pl-4">
        <div className="flex min-w-0 flex-1 items-center gap-3">
          {canEdit && <Switch aria-label={`Enable ${name}`} checked={effective.enabled} onCheckedChange={setEnabled} />}
          <div className="flex min-w-0 flex-wrap items-center gap-x-2">
            <h3 className="min-w-0 text-base font-medium wrap-anywhere">{name}</h3>
            {level.scope !== "global" && (
              <span className="text-xs text-faint wrap-anywhere">
                {isDefinedHere ? "defined here" : describeSource(level, effective.sources.name)}
              </span>
            )}
            {effective.verify_tls === false && <Badge tone="warn">TLS not verified</Badge>}
          </div>
        </div>
        <div className="flex items-center gap-1.5">
          {canTest && (
            <Button size="sm" aria-label={`Test ${name}`} busy={test.busy} onClick={() => test.run()}>
              <FlaskConical /> <span className="max-sm:hidden">Test</span>
            </Button>
          )}
          {canEdit && (
            <Button size="sm" data-row-link aria-label={`Edit ${name}`} onClick={() => onEdit()}>
              <Pencil /> <span className="max-sm:hidden">Edit</span>
            </Button>
          )}
          {canEdit && !entry && <span className="w-7 max-md:hidden" />}
          {canEdit && entry && (
            <Menu
              trigger={
                <IconButton label={`More for ${name}`}>
                  <Ellipsis />
                </IconButton>
              }
            >
              {hasAddress && (
                <MenuItem onSelect={() => setRenaming(true)}>
                  <TextCursorInput />
                  Rename
                </MenuItem>
              )}
              <MenuItem danger={isDefinedHere} onSelect={() => remove.run()}>
                {isDefinedHere ? <Trash2 /> : <Undo2 />}
                {isDefinedHere ? "Delete target" : "Reset all overrides"}
              </MenuItem>
            </Menu>
          )}
        </div>
      </div>
      {renaming && <RenameDialog lane={effective} onClose={() => setRenaming(false)} />}
      {result && <TestOutcome result={result} className="mx-4 mb-3" />}
      {dropped ? (
        <p className="border-t px-4 py-2.5 text-muted wrap-anywhere">
          <Badge className="mr-2">Does not fire</Badge>
          {capital(withNames(dropped, level.explanation.levels))}.
        </p>
      ) : (
        <dl className="space-y-2.5 border-t sm:space-y-1.5 px-4 py-3">
          {shown.map(({ name: field, label, kind }) => {
            const isOwn = says(entry, field);

            const canOverride = canEdit && !isOwn && (kind !== "lane" || setsUrl(entry ?? {}));
            return (
              <ValueRow
                key={field}
                label={label}
                value={describeField(effective, field)}
                isOwn={isOwn}
                note={
                  isOwn
                    ? !isDefinedHere && (Reflect.has(effective, field) ? "set here" : "removed here")
                    : describeSource(level, effective.sources[field])
                }
                hasActions={canEdit && !isDefinedHere}
              >
                {canOverride && (
                  <TextButton aria-label={`Override ${label} of ${name}`} onClick={() => onEdit(field)}>
                    Override
                  </TextButton>
                )}
                {canEdit && isOwn && !isDefinedHere && (
                  <TextButton aria-label={`Reset ${label} of ${name}`} onClick={() => reset(field)}>
                    Reset
                  </TextButton>
                )}
              </ValueRow>
            );
          })}
        </dl>
      )}
    </section>
  );
}
