"use client";

import { Pencil, Plus, Webhook } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useAction } from "@/components/api/use-api";
import { defaultBase, describeSource } from "@/components/target-form/bases";
import { DefaultsForm } from "@/components/target-form/defaults-form";
import { TargetForm } from "@/components/target-form/target-form";
import { Button, TextButton } from "@/components/ui/button";
import { FirstFew } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Section } from "@/components/ui/headings";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { EmptyState } from "@/components/ui/states";
import { Switch } from "@/components/ui/toggles";
import { plural } from "@/lib/base/counts";
import { type Defaults, defaultsSchema, FIELD_LIST } from "@/lib/config/fields";
import { useSaveBlock } from "./block-saver";
import { entryIn, keysOf } from "./entries";
import { kindOf } from "./scopes";
import { TargetCard } from "./target-card";
import type { LevelData } from "./use-level";
import { useOpenForm } from "./use-scope";
import { ValueRow } from "./value-row";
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
  const override = FIELD_LIST.find(
    ({ name, kind }) =>
      name === open.override && kind !== "own" && keysOf(name).every((key) => entry?.[key] === undefined),
  );
  const add = canEdit && (
    <Button variant="primary" onClick={() => show({ add: "1" })}>
      <Plus /> Add a target
    </Button>
  );
  const search = (targets.length > FEW_TARGETS || filter) && (
    <Input
      aria-label="Filter the targets"
      placeholder="Filter by name"
      className="w-40"
      value={filter}
      onChange={({ target }) => setFilter(target.value)}
    />
  );
  return (
    <>
      <LevelSwitch level={level} canEdit={canEdit} />
      {open.target !== null && edited === undefined && (
        <Notice tone="warn">This level has no target named {open.target}. It may have been deleted.</Notice>
      )}
      <Section
        title="Targets"
        actions={
          targets.length > 0 && (
            <>
              {search}
              {add}
            </>
          )
        }
      >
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
      <Section
        title="Defaults"
        description="For the fields that no level sets on a target."
        actions={
          canEdit && (
            <Button onClick={() => show({ defaults: "1" })}>
              <Pencil /> Edit defaults
            </Button>
          )
        }
      >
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
  const save = useSaveBlock();
  const { block, inherited } = level;
  const isOn = block.enabled ?? inherited.enabled;
  const change = useAction((on: boolean) => {
    const word = on ? "on" : "off";
    const wording = {
      title: `Switch this level ${word}?`,
      action: `Switch ${word}`,
      done: `Switched this level ${word}`,
    };
    return save(level, { ...block, enabled: on === inherited.enabled ? undefined : on }, wording);
  });
  const reset = useAction(() =>
    save(
      level,
      { ...block, enabled: undefined },
      { title: "Reset the switch?", action: "Reset", done: "The switch is inherited again" },
    ),
  );

  const origin = block.enabled === undefined ? describeSource(level, inherited.enabled_source) : undefined;
  if (!canEdit) return !isOn && <Notice title="Sending is switched off">It is set {origin ?? "at this level"}.</Notice>;
  const aside = (
    <span className="text-xs text-faint">
      {origin}
      {block.enabled !== undefined && level.scope !== "global" && (
        <TextButton aria-label="Reset the switch" onClick={() => reset.run()}>
          Reset
        </TextButton>
      )}
    </span>
  );
  return (
    <Field inline label="Send events" hint={REACH[kindOf(level.scope)]} aside={aside} className="card gap-3 px-4 py-3">
      <Switch checked={isOn} onCheckedChange={change.run} />
    </Field>
  );
}

function DefaultValues({ level }: { level: LevelData }): ReactNode {
  const rows = FIELD_LIST.filter(({ name }) => name in defaultsSchema.shape).flatMap(({ name, label }) => {
    const own = level.block.defaults?.[name as keyof Defaults];
    const { value, origin } = defaultBase(level, name);
    if (own === undefined && !origin) return [];
    const isOwn = own !== undefined;
    return (
      <ValueRow
        key={name}
        label={label}
        value={describeValue(name, own ?? value)}
        isOwn={isOwn}
        note={!isOwn && origin}
      />
    );
  });
  return rows.length > 0 ? (
    <dl className="card space-y-1.5 px-4 py-3">{rows}</dl>
  ) : (
    <p className="card px-4 py-3 text-muted">None is set, so Tierhook's built-in defaults hold.</p>
  );
}
