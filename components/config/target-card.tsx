import { FlaskConical, Pencil, TextCursorInput, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { RenameDialog } from "@/components/lanes/rename-dialog";
import { patchedBlock, resetting } from "@/components/target-form/draft";
import { targetBases } from "@/components/target-form/form";
import { TestOutcome, useTest } from "@/components/target-form/test-send";
import { Badge } from "@/components/ui/badge";
import { Button, TextButton } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Switch } from "@/components/ui/field";
import { capital } from "@/components/ui/format";
import { ActionMenu } from "@/components/ui/menu";
import { FIELD_LIST, FIELDS, type FieldName, setsUrl } from "@/lib/config/fields";
import { EVERYTHING } from "@/lib/events/patterns";
import { describeSource, type ExplainedTarget, entryIn, type LevelData, says, withEntry } from "./level";
import { saveBlock, switchWording } from "./save-block";
import { withNames } from "./scopes";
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
  const save = useAction(saveBlock);
  const test = useTest(level);
  const hasAddress = Boolean(effective.url || effective.url_env);
  const canTest = useCan("operator") && hasAddress;
  const entry = entryIn(level.block, name);
  const isDefinedHere = steps.at(-1)?.action === "defines";
  const baseOf = (field: FieldName) => targetBases(level, name, {})(field);

  function remove(): void {
    const caution = "What waits in its queue becomes dead letters. Its history stays.";
    const wording = isDefinedHere
      ? { title: `Delete ${name}?`, caution, action: "Delete target", done: `Deleted ${name}`, danger: true }
      : { title: `Reset all of ${name}?`, action: "Reset all", done: `${name} inherits everything again` };
    save.run(level, withEntry(level.block, { name }), wording);
  }

  function setEnabled(on: boolean): void {
    const enabled = on === baseOf("enabled").value ? undefined : on;
    save.run(level, patchedBlock(level, name, { enabled }), switchWording(name, on));
  }

  function reset(field: FieldName): void {
    const { label } = FIELDS[field];
    const patch = resetting(field, entry ?? {}, baseOf(field).value);
    const wording = { title: `Reset ${label} of ${name}?`, action: "Reset", done: `${label} is inherited again` };
    save.run(level, patchedBlock(level, name, patch), wording);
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
            <Button
              icon={FlaskConical}
              size="sm"
              aria-label={`Test ${name}`}
              busy={test.busy}
              onClick={() => test.run(name)}
            >
              <span className="max-sm:hidden">Test</span>
            </Button>
          )}
          {canEdit && (
            <Button icon={Pencil} size="sm" data-row-link aria-label={`Edit ${name}`} onClick={() => onEdit()}>
              <span className="max-sm:hidden">Edit</span>
            </Button>
          )}
          {canEdit && !entry && <span className="w-7 max-md:hidden" />}
          {canEdit && entry && (
            <ActionMenu
              trigger={`More for ${name}`}
              actions={[
                hasAddress && { label: "Rename", icon: TextCursorInput, dialog: <RenameDialog lane={effective} /> },
                isDefinedHere
                  ? { label: "Delete target", icon: Trash2, danger: true, onSelect: remove }
                  : { label: "Reset all overrides", icon: Undo2, onSelect: remove },
              ]}
            />
          )}
        </div>
      </div>
      {test.result && <TestOutcome result={test.result} className="mx-4 mb-3" />}
      {dropped ? (
        <p className="border-t px-4 py-2.5 text-muted wrap-anywhere">
          <Badge className="mr-2">Does not fire</Badge>
          {capital(withNames(dropped, level.explanation.levels))}.
        </p>
      ) : (
        <dl className="space-y-2.5 border-t sm:space-y-1.5 px-4 py-3">
          {shown.map(({ name: field, label, kind }) => {
            const isOwn = says(entry, field);
            const ownNote = !isDefinedHere && (Reflect.has(effective, field) ? "set here" : "removed here");
            const canChange = isOwn || kind !== "lane" || setsUrl(entry ?? {});
            const [verb, change] = isOwn ? ["Reset", reset] : ["Override", onEdit];
            return (
              <ValueRow
                key={field}
                label={label}
                value={describeField(effective, field)}
                isOwn={isOwn}
                note={isOwn ? ownNote : describeSource(level, effective.sources[field])}
                hasActions={canEdit && !isDefinedHere}
              >
                {canChange && (
                  <TextButton aria-label={`${verb} ${label} of ${name}`} onClick={() => change(field)}>
                    {verb}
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

interface RowProps {
  label: string;
  value: string;
  /** Whether this level sets it. What is inherited is grey. */
  isOwn: boolean;
  /** Where it comes from. */
  note?: string | false;
  /** Keeps a column for Override or Reset, which are the children. */
  hasActions?: boolean;
  children?: ReactNode;
}

/** One line on a wide screen. On a narrow one the value goes under the rest. */
export function ValueRow({ label, value, isOwn, note, hasActions, children }: RowProps): ReactNode {
  return (
    <div className="flex items-baseline gap-x-3 max-sm:flex-wrap">
      <dt className="shrink-0 text-faint max-sm:text-xs max-sm:font-medium sm:w-32">{label}</dt>
      <dd className={cn("min-w-0 wrap-anywhere max-sm:order-1 max-sm:w-full sm:flex-1", !isOwn && "text-faint")}>
        {value}
      </dd>
      <dd className="flex min-w-0 items-baseline justify-end gap-3 text-xs text-faint max-sm:flex-1 sm:max-w-2/5">
        {note && (
          <span title={note} className="truncate">
            {note}
          </span>
        )}
        {hasActions && <span className="w-13 shrink-0 text-right">{children}</span>}
      </dd>
    </div>
  );
}
