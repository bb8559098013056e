import { type ReactNode, useState } from "react";
import { ApiError } from "@/components/api/client";
import { entryIn, inheritedTarget, type LevelData, says, withEntry } from "@/components/config/level";
import { saveBlock } from "@/components/config/save-block";
import { kindOf, scopeName } from "@/components/config/scopes";
import { Field } from "@/components/ui/field";
import type { FieldError } from "@/lib/base/errors";
import { FIELD_LIST, type FieldName, isOfUse, setsUrl, type TargetView } from "@/lib/config/fields";
import { PRESETS, presetAt } from "@/lib/payload/formats";
import { Box } from "./box";
import { NeverSent } from "./condition-field";
import { CarriedQuestion, carriedAlong, MissingSecrets } from "./credential-checks";
import { Destination } from "./destination";
import { type Draft, type HeaderRow, overriding, targetEntry, toDraft, toEntry } from "./draft";
import { EventsField } from "./events-field";
import { Folds } from "./folds";
import { type Form, inForce, targetBases, useDraft } from "./form";
import { FormPanel } from "./form-panel";
import {
  type Audience,
  audienceOf,
  canFollow,
  freeName,
  type Service,
  USUAL_FORMAT,
  withUsualAnswers,
} from "./presets";
import { QuietHoursField } from "./quiet-hours-field";
import { DraftPreview } from "./request-preview";
import { Fold } from "./setting";
import { DraftTest } from "./test-send";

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
function useTarget(props: Props): [form: Form, service: Service, choose: (label: string) => void] {
  const { level: live, name, audience = "person", override } = props;
  function read(level: LevelData): Draft {
    if (name !== undefined) return toDraft(entryIn(level.block, name) ?? { name });
    const { value, origin } = targetBases(level, name, {})("format");
    return origin || value === USUAL_FORMAT[audience] ? {} : { format: USUAL_FORMAT[audience] };
  }
  const opening = override && overriding(override, targetBases(live, name, read(live))(override).value);
  const editing = useDraft(live, read, opening);
  const { level, original } = editing;
  const inherited = inheritedTarget(level, name) !== undefined;
  const typed: Form = { ...editing, name, inherited, baseOf: targetBases(level, name, editing.draft) };

  const [chosen, choose] = useState(presetAt(String(inForce(typed, "url") ?? ""))?.label);
  const format = inForce(typed, "format");
  const services = PRESETS.filter((preset) => preset.format === format);
  const service = services.find(({ label }) => label === chosen) ?? (services[0] as Service);

  let draft = name === undefined ? withUsualAnswers(typed.draft, service) : typed.draft;
  // A server often keeps UTC, and night is where the person is.
  if (draft.quiet_hours && !original.quiet_hours && !typed.baseOf("time_zone").value) {
    draft = { ...draft, time_zone: draft.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone };
  }
  const form: Form = { ...typed, draft, isTarget: true, opensAt: override, baseOf: targetBases(level, name, draft) };
  return [form, service, choose];
}

export function TargetForm(props: Props): ReactNode {
  const { name, onClose } = props;
  const [form, service, choose] = useTarget(props);
  const { level, draft, inherited } = form;
  const isNew = name === undefined;
  const isForPerson = audienceOf(service.format) === "person";
  const taken = level.explanation.targets.map((target) => target.name);
  const usualName = freeName(service.label, taken);

  const shownAbove = ["format", ...(isForPerson ? ["quiet_hours"] : []), ...Object.keys(service.shows ?? {})];
  const url = String(inForce(form, "url") || service.url_example);
  const entry = toEntry(draft) as TargetView;
  const folded = FIELD_LIST.filter(({ name, fold }) => fold !== "top" && !shownAbove.includes(name))
    .map((field) => field.name)
    // A field that is of no use to this receiver shows only while it is set here, so that it can be taken away.
    .filter((field) => (isOfUse(field, url) && canFollow(service.format, field)) || says(entry, field));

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
    const named = targetEntry(level, { ...draft, name: entry.name ?? usualName });
    const faults = faultsIn(form, named, Boolean(question));
    const errors = faults.map((fault) => ({ ...fault, path: prefix + fault.path }));
    if (errors.length > 0) throw new ApiError({ code: "invalid", detail: "Some fields are not valid.", errors });
    return named;
  }

  const { targets = [] } = level.block;
  const found = targets.findIndex((target) => target.name === name);
  const path = `targets.${found < 0 ? targets.length : found}.`;

  function onSave(): Promise<boolean> {
    const checked = checkedEntry(path);
    const wording = isNew
      ? { title: `Add ${checked.name}?`, action: "Add target", done: `Added ${checked.name}` }
      : { title: `Save ${checked.name}?`, action: "Save", done: `Saved ${checked.name}` };
    return saveBlock(level, withEntry(level.block, checked), wording);
  }

  const here = scopeName(level.explanation.levels.at(-1) ?? { scope: level.scope, label: "" });
  const reach = { global: "It fires for every account and pair.", account: "It fires for all of its pairs.", pair: "" };
  return (
    <FormPanel
      form={form}
      title={name ?? "Add a target"}
      description={`At ${here}. ${inherited ? "What is grey is inherited, and follows changes above." : reach[kindOf(level.scope)]}`}
      action={isNew ? "Add target" : "Save"}
      extra={<DraftTest entry={checkedEntry} sendsCredentials={Boolean(carried)} />}
      className="max-w-[70rem]"
      path={path}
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
              <Box placeholder={usualName} value={String(draft.name ?? "")} onChange={(name) => form.set({ name })} />
            </Field>
          )}
          <MissingSecrets />
          <div className="border-y">
            <Fold
              title="More settings"
              fields={folded}
              summary={isForPerson ? "Reminders, privacy, authentication…" : "Authentication, headers, retries…"}
              defaultOpen={!isNew && !isForPerson}
            >
              <div className="-mb-4 pl-5.5">
                <Folds fields={folded} />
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

/** What the server would misread: a new target under a name in use, one header in two rows, an open question. */
function faultsIn({ level, draft, name }: Form, entry: TargetView, hasQuestion: boolean): FieldError[] {
  const isNew = name === undefined;
  const faults: FieldError[] = [];
  const refuse = (path: string, message: string) => faults.push({ path, message });

  const address = draft.url_env === undefined ? "url" : "url_env";
  if (isNew && !setsUrl(entry)) refuse(address, "Fill this in.");
  if (hasQuestion) refuse(address, "This is another host. Say below whether it gets the credentials and headers.");
  if (isNew && level.explanation.targets.some((target) => target.name === entry.name)) {
    refuse("name", "This level already has a target of this name. Choose another, or edit that one.");
  }
  const headers = ((draft.headers ?? []) as HeaderRow[]).map(([header]) => header.trim()).filter(Boolean);
  const repeated = headers.find((header, index) => headers.indexOf(header) !== index);
  if (repeated) refuse(`headers.${repeated}`, `${repeated} is set twice. Keep one.`);
  return faults;
}
