import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { ScopeSelect } from "@/components/config/scopes";
import { ActionDialog } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Select, TextField } from "@/components/ui/field";
import { useErrorAt } from "@/components/ui/form";
import { Segmented } from "@/components/ui/tabs";
import { type Source, useKinds } from "./source";
import { ScheduleFields, scheduleIn } from "./watch-form";

interface Props {
  /** Without one, it adds a source. */
  source?: Source;
  /** What a new one starts from. */
  start?: { kind: Source["kind"]; name?: string };
  onSaved?(source: Source): void;
  onClose?(): void;
}

const PLACES = { none: "None", secret: "Stored here", secret_env: "In a variable" };

export function SourceForm({ source, start, ...dialog }: Props): ReactNode {
  const kinds = useKinds();
  const [kind, setKind] = useState(source?.kind ?? start?.kind ?? "generic");
  const [place, setPlace] = useState(source?.secret_env ? "secret_env" : source?.secret_set ? "secret" : "none");
  const chosen = kinds.find((one) => one.kind === kind);
  const hasSchedule = kind === "ping" && !source?.watch?.managed;
  const isStored = source?.secret_set && !source.secret_env;

  // A box that is not shown removes its value, and an empty one keeps it.
  function save(values: Record<string, string>): Promise<Source> {
    const { name = "", scope, key_env, secret, secret_env } = values;
    const secrets = chosen && { secret: secret === "" ? undefined : (secret ?? null), secret_env: secret_env ?? null };
    const body = { name, kind, scope, key_env: key_env || null, ...secrets, ...(hasSchedule && scheduleIn(values)) };
    if (!source) return api("POST /api/sources", { body });
    return api("PATCH /api/sources/{id}", { params: { id: source.id }, body });
  }

  const secretField = chosen?.secret && (
    <div className="space-y-2">
      <p className="font-medium">Secret</p>
      <Segmented label="Where the secret is kept" value={place} onChange={setPlace} options={PLACES} />
      {place === "none" && <p className="text-xs text-faint">Whoever has the address can then send.</p>}
      {place === "secret" && (
        <TextField
          label="Shared with the sender"
          hint={chosen.secret}
          type="password"
          name="secret"
          autoComplete="new-password"
          required={!isStored}
          placeholder={isStored ? "Unchanged" : ""}
        />
      )}
      {place === "secret_env" && (
        <TextField
          label="Variable of the web process"
          hint={chosen.secret}
          name="secret_env"
          defaultValue={source?.secret_env ?? ""}
          required
        />
      )}
    </div>
  );
  return (
    <ActionDialog
      title={source ? `Edit ${source.name}` : "Add a source"}
      action={source ? "Save" : "Add source"}
      onSubmit={save}
      {...dialog}
    >
      <Field label="Sender" name="kind" hint={chosen && `For ${chosen.setup.map(({ sender }) => sender).join(", ")}.`}>
        <Select<typeof kind> value={kind} options={kinds.map((one) => [one.kind, one.label])} onValueChange={setKind} />
      </Field>
      <TextField
        label="Name"
        hint={`Each of its event types begins with this.${source ? " Its targets and watches follow a new name." : ""}`}
        name="name"
        autoCapitalize="none"
        defaultValue={source?.name ?? start?.name}
        placeholder={kind === "ping" ? "backup" : "nas"}
        required
      />
      {hasSchedule && <ScheduleFields watch={source?.watch} isJob />}
      {secretField}
      <MoreFields source={source} />
    </ActionDialog>
  );
}

function MoreFields({ source }: { source?: Source }): ReactNode {
  const errorAt = useErrorAt();
  const hasError = Boolean(errorAt("scope") ?? errorAt("key_env"));
  return (
    <Disclosure title="More" defaultOpen={Boolean(source)} mustOpen={hasError} className="-mb-3">
      <div className="space-y-4">
        <Field label="Belongs to" name="scope" hint="Its events go to the targets of this level.">
          <ScopeSelect initial={source?.scope} global="Global" />
        </Field>
        <TextField
          label="Variable with its key"
          hint="For a configuration in git. Left empty, Tierhook makes the key and stores it."
          name="key_env"
          defaultValue={source?.key_env ?? ""}
        />
      </div>
    </Disclosure>
  );
}
