import { Pencil, Plus, Webhook } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useAction } from "@/components/api/use-api";
import { Box } from "@/components/target-form/box";
import { toEntry } from "@/components/target-form/draft";
import { Folds } from "@/components/target-form/folds";
import { defaultBase, useDraft } from "@/components/target-form/form";
import { FormPanel } from "@/components/target-form/form-panel";
import { TargetForm } from "@/components/target-form/target-form";
import { Button, TextButton } from "@/components/ui/button";
import { FirstFew } from "@/components/ui/disclosure";
import { Field, Switch } from "@/components/ui/field";
import { Section } from "@/components/ui/layout";
import { EmptyState, Notice } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import { type Defaults, defaultsSchema, FIELD_LIST, FIELDS } from "@/lib/config/fields";
import { describeSource, entryIn, type LevelData, says } from "./level";
import { saveBlock, switchWording } from "./save-block";
import { useOpenForm } from "./scope-layout";
import { kindOf } from "./scopes";
import { TargetCard, ValueRow } from "./target-card";
import { describeValue } from "./values";

/** With more targets than this, the list gets a filter. */
const FEW_TARGETS = 8;

interface Props {
  level: LevelData;
  canEdit: boolean;
}

/** What a level says: its switch, its targets and its defaults, with the forms that change them. */
export function LevelView({ level, canEdit }: Props): ReactNode {
  const [open, show, close] = useOpenForm();
  const [filter, setFilter] = useQueryState("name", { defaultValue: "" });
  const { targets } = level.explanation;
  const matching = targets.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));

  const edited = targets.find(({ name }) => name === open.target)?.name;
  const entry = edited === undefined ? undefined : entryIn(level.block, edited);
  const override = FIELD_LIST.find(({ name, kind }) => name === open.override && kind !== "own" && !says(entry, name));
  const add = canEdit && (
    <Button icon={Plus} variant="primary" onClick={() => show({ add: "1" })}>
      Add a target
    </Button>
  );
  const actions = (
    <>
      {(targets.length > FEW_TARGETS || filter) && (
        <Box
          aria-label="Filter the targets"
          placeholder="Filter by name"
          className="w-40"
          value={filter}
          onChange={setFilter}
        />
      )}
      {add}
    </>
  );
  const editDefaults = canEdit && (
    <Button icon={Pencil} onClick={() => show({ defaults: "1" })}>
      Edit defaults
    </Button>
  );
  return (
    <>
      <LevelSwitch level={level} canEdit={canEdit} />
      {open.target !== null && edited === undefined && (
        <Notice tone="warn">This level has no target named {open.target}. It may have been deleted.</Notice>
      )}
      <Section title="Targets" actions={targets.length > 0 && actions}>
        {targets.length === 0 ? (
          <EmptyState icon={Webhook} title="No targets here" action={add}>
            A target is a receiver, such as your own service, a phone or a chat channel.
          </EmptyState>
        ) : (
          <div className="space-y-3">
            {matching.length === 0 && <p className="text-muted">No target has such a name.</p>}
            <FirstFew items={matching} few={50} more={(count) => `Show ${plural(count, "more target")}`}>
              {(target) => (
                <TargetCard
                  key={target.name}
                  level={level}
                  target={target}
                  canEdit={canEdit}
                  onEdit={(field) => show({ target: target.name, override: field ?? null })}
                />
              )}
            </FirstFew>
          </div>
        )}
      </Section>
      <Section title="Defaults" description="For the fields that no level sets on a target." actions={editDefaults}>
        <DefaultValues level={level} />
      </Section>
      {canEdit && edited !== undefined && (
        <TargetForm key={edited} level={level} name={edited} override={override?.name} onClose={close} />
      )}
      {canEdit && open.add && <TargetForm level={level} onClose={close} />}
      {canEdit && open.defaults && <DefaultsForm level={level} onClose={close} />}
    </>
  );
}

const REACH = {
  global: "Off silences every account and pair that does not switch itself back on.",
  account: "Off silences this account, and each of its pairs that does not switch itself back on.",
  pair: "Off silences every target for this pair.",
};

function LevelSwitch({ level, canEdit }: Props): ReactNode {
  const save = useAction(saveBlock);
  const { block, inherited } = level;
  const isOn = block.enabled ?? inherited.enabled;

  function change(on: boolean): void {
    const enabled = on === inherited.enabled ? undefined : on;
    save.run(level, { ...block, enabled }, switchWording("this level", on));
  }

  function reset(): void {
    const wording = { title: "Reset the switch?", action: "Reset", done: "The switch is inherited again" };
    save.run(level, { ...block, enabled: undefined }, wording);
  }

  const origin = block.enabled === undefined ? describeSource(level, inherited.enabled_source) : undefined;
  if (!canEdit) return !isOn && <Notice title="Sending is switched off">It is set {origin ?? "at this level"}.</Notice>;
  const aside = (
    <span className="text-xs text-faint">
      {origin}
      {block.enabled !== undefined && level.scope !== "global" && (
        <TextButton aria-label="Reset the switch" onClick={reset}>
          Reset
        </TextButton>
      )}
    </span>
  );
  return (
    <Field inline label="Send events" hint={REACH[kindOf(level.scope)]} aside={aside} className="card gap-3 px-4 py-3">
      <Switch checked={isOn} onCheckedChange={change} />
    </Field>
  );
}

const DEFAULT_FIELDS = Object.keys(defaultsSchema.shape) as (keyof Defaults)[];

/** The defaults that this level or a higher one sets. */
function DefaultValues({ level }: { level: LevelData }): ReactNode {
  const rows = DEFAULT_FIELDS.flatMap((name) => {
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

function DefaultsForm({ level: live, onClose }: { level: LevelData; onClose(): void }): ReactNode {
  const editing = useDraft(live, ({ block }) => block.defaults ?? {});
  const { level, draft } = editing;

  function onSave(): Promise<boolean> {
    const defaults = toEntry(draft);
    const block = { ...level.block, defaults: Object.keys(defaults).length > 0 ? defaults : undefined };
    return saveBlock(level, block, { title: "Save the defaults?", action: "Save", done: "Saved the defaults" });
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
      <Folds fields={DEFAULT_FIELDS} unfolded />
    </FormPanel>
  );
}
