"use client";

import { type ReactNode, useState } from "react";
import { useSaveBlock } from "@/components/config/block-saver";
import { entryIn, says, withEntry } from "@/components/config/entries";
import { kindOf, scopeName } from "@/components/config/scopes";
import type { LevelData } from "@/components/config/use-level";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { VERBATIM } from "@/components/ui/verbatim";
import { type FieldName, setsUrl, type TargetView } from "@/lib/config/fields";
import { isOfUse } from "@/lib/config/protocols";
import { PRESETS, presetAt } from "@/lib/payload/presets";
import { baseFor, inheritedTarget, targetBase } from "./bases";
import { CarriedQuestion, carriedAlong } from "./carried-along";
import { NeverSent } from "./condition-field";
import { Destination } from "./destination";
import { type Draft, overriding, toDraft, toEntry } from "./draft";
import { DraftPreview } from "./draft-preview";
import { DraftTest } from "./draft-test";
import { choiceOf, type EventLists } from "./event-choice";
import { EventsField } from "./events-field";
import { FOLDED_FIELDS, Folds } from "./folds";
import { eventsAbove, type Form, formatInForce, inForce } from "./form-context";
import { FormPanel } from "./form-panel";
import { MissingSecrets } from "./members";
import {
  type Audience,
  audienceOf,
  canFollow,
  freeName,
  type Service,
  USUAL_FORMAT,
  withUsualAnswers,
} from "./presets";
import { Fold } from "./setting";
import { checkDraft, targetEntry } from "./target-entry";
import { QuietHoursField } from "./time-fields";
import { useDraft } from "./use-draft";

interface Props {
  level: LevelData;
  /** Absent for a new target. */
  name?: string;
  /** Whom a new target starts out for, unless the level's defaults name a format. */
  audience?: Audience;
  /** Opens with this field overridden. */
  override?: FieldName;
  onClose(): void;
}

/** The target as it is being edited, and the service that it is for. */
function useTarget({ level: live, name, audience = "person", override }: Props): {
  form: Form;
  service: Service;
  choose(label: string): void;
} {
  const isNew = name === undefined;
  function read(level: LevelData): Draft {
    if (!isNew) return toDraft(entryIn(level.block, name) ?? { name });
    const { value, origin } = targetBase(level, name, "format", true);
    return origin || value === USUAL_FORMAT[audience] ? {} : { format: USUAL_FORMAT[audience] };
  }
  const editing = useDraft(live, read, override && overriding(override, targetBase(live, name, override, false).value));
  const { level, original } = editing;
  const inherited = inheritedTarget(level, name);
  const form: Form = {
    ...editing,
    isTarget: true,
    isNew,
    opensAt: override,
    inherited: inherited && { events: inherited.events, events_excluded: inherited.events_excluded },
    baseOf: (field) =>
      baseFor(field, targetBase(level, name, field, !inherited || setsUrl(form.draft)), () => ({
        ...formatInForce(form),
        events: choiceOf(eventsAbove(form), form.draft as EventLists).events,
      })),
  };

  const [chosen, choose] = useState(presetAt(String(inForce(form, "url") ?? ""))?.label);
  const services = PRESETS.filter(({ format }) => format === inForce(form, "format"));
  const service = services.find(({ label }) => label === chosen) ?? (services[0] as Service);
  if (isNew) form.draft = withUsualAnswers(form.draft, service);
  // A server often keeps UTC, and night is where the person is.
  if (form.draft.quiet_hours && !original.quiet_hours && !form.baseOf("time_zone").value) {
    form.draft = { ...form.draft, time_zone: form.draft.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone };
  }
  return { form, service, choose };
}

export function TargetForm(props: Props): ReactNode {
  const { name, onClose } = props;
  const save = useSaveBlock();
  const { form, service, choose } = useTarget(props);
  const { level, draft, inherited } = form;
  const isNew = name === undefined;
  const isForPerson = audienceOf(service.format) === "person";
  const usualName = freeName(
    service.label,
    level.explanation.targets.map((target) => target.name),
  );

  const shownAbove = ["format", ...(isForPerson ? ["quiet_hours"] : []), ...Object.keys(service.shows ?? {})];
  // A field that is of no use to this receiver shows only while it is set here, so that it can be taken away.
  const isFolded = (field: FieldName): boolean =>
    !shownAbove.includes(field) &&
    ((isOfUse(field, String(inForce(form, "url") || service.url_example)) && canFollow(service.format, field)) ||
      says(toEntry(draft) as TargetView, field));

  const [agreedHost, setAgreedHost] = useState<string>();
  const carried = carriedAlong(form);
  const question = carried && carried.host !== agreedHost && (
    <CarriedQuestion
      {...carried}
      onAnswer={(patch) => {
        setAgreedHost(carried.host);
        // Naming the URL clears the error that asked for this answer.
        form.set({ ...patch, url: draft.url, url_env: draft.url_env });
      }}
    />
  );

  function checkedEntry(prefix = ""): TargetView {
    const named = { ...draft, name: String(draft.name ?? "").trim() || usualName };
    checkDraft(level, named, isNew, prefix, Boolean(question));
    return targetEntry(level, named);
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
      extra={<DraftTest entry={checkedEntry} sendsCredentials={Boolean(carried)} />}
      className="max-w-[70rem]"
      onSave={onSave}
      onClose={onClose}
    >
      <div className="grid grid-cols-1 items-start gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,5fr)_minmax(0,4fr)]">
        <div className="space-y-5">
          <Destination service={service} onChoose={choose} />
          {question}
          <EventsField />
          <NeverSent />
          {isForPerson && <QuietHoursField />}
          {isNew && (
            <Field label="Name" error={form.errorAt("name")} hint="What it is called in lists and messages.">
              <Input
                {...VERBATIM}
                placeholder={usualName}
                value={String(draft.name ?? "")}
                onChange={({ target }) => form.set({ name: target.value })}
              />
            </Field>
          )}
          <MissingSecrets />
          <div className="border-y">
            <Fold
              title="More settings"
              fields={FOLDED_FIELDS.map((field) => field.name).filter(isFolded)}
              summary={isForPerson ? "Reminders, privacy, authentication…" : "Authentication, headers, retries…"}
              unfolded={!isNew && !isForPerson}
            >
              <div className="-mb-4 pl-5.5">
                <Folds has={isFolded} />
              </div>
            </Fold>
          </div>
        </div>
        <div className="top-0 lg:sticky lg:[&_section]:max-h-[calc(100dvh-18rem)]">
          <DraftPreview />
        </div>
      </div>
    </FormPanel>
  );
}
