"use client";

import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { Input, PasswordInput, Select, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { VERBATIM } from "@/components/ui/verbatim";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import type { FieldName } from "@/lib/config/fields";
import type { Members } from "./draft";
import { inForce, useForm } from "./form-context";
import { usePreview } from "./use-preview";

interface Table {
  members: Members;
  /** Sets some members, and takes out those that are undefined. */
  patch(changes: Members): void;
}

/** A field that is a table, such as `auth`. */
export function useTable(field: FieldName): Table {
  const form = useForm();
  const members = (form.draft[field] || {}) as Members;
  function patch(changes: Members): void {
    const kept = Object.entries({ ...members, ...changes }).filter(([, value]) => value !== undefined);
    form.set({ [field]: Object.fromEntries(kept) });
  }
  return { members, patch };
}

interface MemberProps {
  of: FieldName;
  name: string;
  label: string;
  hint?: string;
  placeholder?: string;
  /** Makes it a choice. Without a value it shows the first. */
  options?: string[];
  multiline?: boolean;
  wide?: boolean;
}

export function Member({ of, name, label, hint, placeholder, options, multiline, wide }: MemberProps): ReactNode {
  const { members, patch } = useTable(of);
  const given = members[name] ?? "";
  const value = typeof given === "object" ? JSON.stringify(given, null, 2) : String(given);
  const error = useForm().errorAt(`${of}.${name}`);
  const control = { value, onChange: (event: { target: { value: string } }) => patch({ [name]: event.target.value }) };
  return (
    <Field
      label={label}
      hint={hint}
      error={error && (value === "" ? "Fill this in." : error)}
      className={multiline || wide ? "col-span-full" : undefined}
    >
      {options ? (
        <Select {...control}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </Select>
      ) : multiline ? (
        <Textarea rows={3} placeholder={placeholder} className="font-mono text-xs/5" {...VERBATIM} {...control} />
      ) : (
        <Input placeholder={placeholder} {...VERBATIM} {...control} />
      )}
    </Field>
  );
}

interface SecretProps {
  of: FieldName;
  name: string;
  label: string;
  /** Whether the level has this secret stored, for the mode that is chosen. */
  isStored: boolean;
  /** What an empty box means, where it may be left empty. */
  whenEmpty?: string;
  isPem?: boolean;
  takesFile?: boolean;
}

/** A secret: typed and stored, or read by the worker from a variable or a file. A stored one is never read back. */
export function Secret({ of, name, label, isStored, whenEmpty, isPem, takesFile }: SecretProps): ReactNode {
  const form = useForm();
  const { members, patch } = useTable(of);
  const [variable, file, mark] = [`${name}_env`, `${name}_file`, `${name}_set`];
  const source = [variable, file].find((key) => key in members) ?? name;
  const value = String(members[source] ?? "");
  const error = [name, variable, file].map((key) => form.errorAt(`${of}.${key}`)).find(Boolean);
  const control = {
    ...VERBATIM,
    value,
    onChange: ({ target }: { target: { value: string } }) =>
      patch({ [source]: target.value || (source === name && isStored ? null : "") }),
  };

  function moveTo(chosen: string): void {
    const start = chosen !== name ? { [chosen]: "" } : isStored ? { [name]: null, [mark]: true } : {};
    patch({ [name]: undefined, [mark]: undefined, [variable]: undefined, [file]: undefined, ...start });
  }

  const hint = {
    [name]: isStored
      ? "It is saved. Typing here changes it."
      : (whenEmpty ?? "It is stored encrypted, and never shown again."),
    [variable]: "The name of a variable in the worker's environment, read at each send.",
    [file]: "The path of a file on the worker's machine, read at each send.",
  }[source];
  const placeholder = isStored ? "Saved" : isPem ? "-----BEGIN PRIVATE KEY-----" : undefined;
  return (
    <div className="col-span-full grid items-start gap-x-4 gap-y-3 sm:grid-cols-[minmax(0,1fr)_11rem]">
      <Field label={label} hint={hint} error={error && (value === "" ? "Fill this in." : error)}>
        {source !== name ? (
          <Input
            placeholder={source === file ? "/etc/tierhook/key.pem" : "MY_VARIABLE"}
            className="font-mono"
            {...control}
          />
        ) : isPem ? (
          <Textarea rows={3} placeholder={placeholder} className="font-mono text-xs/5" {...control} />
        ) : (
          // Anything else lets the browser fill in the dashboard's own password.
          <PasswordInput placeholder={placeholder} {...control} autoComplete="new-password" />
        )}
      </Field>
      <Field
        label={
          <>
            <span className="sr-only">{label}: </span>Kept in
          </>
        }
      >
        <Select value={source} onChange={(event) => moveTo(event.target.value)}>
          <option value={name}>Tierhook</option>
          <option value={variable}>A variable</option>
          {takesFile && <option value={file}>A file</option>}
        </Select>
      </Field>
    </div>
  );
}

/** The variables that the draft names or inherits, and that a running worker does not have. */
export function MissingSecrets(): ReactNode {
  const form = useForm();
  const members = CREDENTIAL_FIELDS.flatMap((field) => Object.entries(inForce(form, field) ?? {}));
  if (form.draft.url === undefined) members.push(["url_env", inForce(form, "url_env")]);
  const names = members.filter(([key, name]) => key.endsWith("_env") && name).map(([, name]) => name);
  const { data } = usePreview("POST /api/previews/variables", names.length > 0 ? { names } : null);
  return data?.missing.map(({ name, hosts }) => (
    <Notice key={name} tone="warn" title={<span className="wrap-anywhere">{name} is not set</span>}>
      The worker on {hosts.join(", ")} does not have this variable, so every request would fail. Set it there, and
      restart the worker.
    </Notice>
  ));
}
