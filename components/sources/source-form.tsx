"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { ScopeSelect } from "@/components/config/scope-select";
import { Prose } from "@/components/ui/code";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input, PasswordInput, Select } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Segmented } from "@/components/ui/tabs";
import { ScheduleFields, scheduleIn } from "@/components/watches/schedule-fields";
import { type Source, useKinds } from "./source";

interface Props {
  /** Without one, it adds a source. */
  source?: Source;
  /** What a new one starts from. */
  start?: { kind: Source["kind"]; name?: string };
  onSaved(source: Source): void;
  onClose(): void;
}

const PLACES = [
  { value: "none", label: "None" },
  { value: "secret", label: "Stored here" },
  { value: "secret_env", label: "In a variable" },
];

export function SourceForm({ source, start, onSaved, onClose }: Props): ReactNode {
  const kinds = useKinds();
  const [kind, setKind] = useState(source?.kind ?? start?.kind ?? "generic");
  const [place, setPlace] = useState(source?.secret_env ? "secret_env" : source?.secret_set ? "secret" : "none");
  const [isMoreOpen, setMoreOpen] = useState(Boolean(source));
  const chosen = kinds.find((one) => one.kind === kind);
  const hasSchedule = kind === "ping" && !source?.watch?.managed;
  const isStored = source?.secret_set && !source.secret_env;

  // A box that is not shown removes its value, and an empty one keeps it.
  const form = useSubmit(async (values: Record<string, string>) => {
    const { name = "", scope, key_env, secret, secret_env } = values;
    const secrets = chosen && { secret: secret === "" ? undefined : (secret ?? null), secret_env: secret_env ?? null };
    const body = { name, kind, scope, key_env: key_env || null, ...secrets, ...(hasSchedule && scheduleIn(values)) };
    const saved = await (source
      ? api("PATCH /api/sources/{id}", { params: { id: source.id }, body })
      : api("POST /api/sources", { body }));
    await refreshAll();
    onSaved(saved);
  });

  const secretField = chosen?.secret && (
    <div className="space-y-2">
      <p className="font-medium">Secret</p>
      <Segmented label="Where the secret is kept" value={place} onChange={setPlace} options={PLACES} />
      {place === "none" && <p className="text-xs text-faint">Whoever has the address can then send.</p>}
      {place === "secret" && (
        <Field label="Shared with the sender" error={form.errorAt("secret")} hint={<Prose text={chosen.secret} />}>
          <PasswordInput
            name="secret"
            autoComplete="new-password"
            required={!isStored}
            placeholder={isStored ? "Unchanged" : ""}
          />
        </Field>
      )}
      {place === "secret_env" && (
        <Field
          label="Variable of the web process"
          error={form.errorAt("secret_env")}
          hint={<Prose text={chosen.secret} />}
        >
          <Input name="secret_env" autoComplete="off" defaultValue={source?.secret_env ?? ""} required />
        </Field>
      )}
    </div>
  );
  return (
    <FormDialog
      title={source ? `Edit ${source.name}` : "Add a source"}
      action={source ? "Save" : "Add source"}
      form={form}
      onClose={onClose}
    >
      <Field
        label="Sender"
        error={form.errorAt("kind")}
        hint={chosen && `For ${chosen.setup.map(({ sender }) => sender).join(", ")}.`}
      >
        <Select name="kind" value={kind} onChange={({ target }) => setKind(target.value as typeof kind)}>
          {kinds.map((one) => (
            <option key={one.kind} value={one.kind}>
              {one.label}
            </option>
          ))}
        </Select>
      </Field>
      <Field
        label="Name"
        error={form.errorAt("name")}
        hint={`Each of its event types begins with this.${source ? " Its targets and watches follow a new name." : ""}`}
      >
        <Input
          name="name"
          autoComplete="off"
          autoCapitalize="none"
          defaultValue={source?.name ?? start?.name}
          placeholder={kind === "ping" ? "backup" : "nas"}
          required
        />
      </Field>
      {hasSchedule && <ScheduleFields form={form} watch={source?.watch} isJob />}
      {secretField}
      <Disclosure
        title="More"
        open={isMoreOpen || Boolean(form.errorAt("scope") ?? form.errorAt("key_env"))}
        onOpenChange={setMoreOpen}
        className="-mb-3"
      >
        <div className="space-y-4">
          <Field label="Belongs to" error={form.errorAt("scope")} hint="Its events go to the targets of this level.">
            <ScopeSelect initial={source?.scope} global="Global" />
          </Field>
          <Field
            label="Variable with its key"
            error={form.errorAt("key_env")}
            hint="For a configuration in git. Left empty, Tierhook makes the key and stores it."
          >
            <Input name="key_env" autoComplete="off" defaultValue={source?.key_env ?? ""} />
          </Field>
        </div>
      </Disclosure>
    </FormDialog>
  );
}
