// The fields that are tables: first a choice of the table's kind, then the members of that kind.

import type { ReactNode } from "react";
import { AUTH_MODES, SIGNATURE_SCHEMES } from "@/components/config/values";
import { Field, Select, SelectField } from "@/components/ui/field";
import { secretNameOf } from "@/lib/config/credentials";
import { FIELDS, type FieldName } from "@/lib/config/fields";
import { Box, type BoxLook } from "./box";
import type { Members } from "./draft";
import { canRemove, useForm } from "./form";
import { Setting } from "./setting";

interface MemberLook extends BoxLook {
  label: string;
  /** For a secret: what an empty box means, where it may be left empty. */
  hint?: string;
  wide?: true;
  /** For a secret that the worker can also read from a file. */
  takesFile?: true;
}

interface TableLook {
  /** That of the choice. */
  label: string;
  /** The words for each kind. `none` stands for no table. */
  kinds: Record<string, string>;
  kindOf(table: Members): string;
  /** What a table of this kind starts as. */
  start(kind: string): Members;
  /** By kind, then by name. */
  members: Record<string, Record<string, MemberLook>>;
}

export type TableName = "auth" | "signature" | "client_cert" | "batch";

export const TABLES: Record<TableName, TableLook> = {
  auth: {
    label: "Authentication mode",
    kinds: AUTH_MODES,
    kindOf: ({ mode }) => String(mode),
    start: (mode) => (mode === "jwt" ? { mode, algorithm: "HS256" } : { mode }),
    members: {
      basic: { username: { label: "Username", wide: true }, password: { label: "Password" } },
      bearer: { token: { label: "Token" } },
      custom: { header: { label: "Header", placeholder: "X-API-Key", wide: true }, value: { label: "Value" } },
      jwt: {
        algorithm: { label: "Algorithm", choices: { HS256: "HS256", RS256: "RS256", ES256: "ES256" } },
        ttl_seconds: { label: "Lifetime in seconds", placeholder: "300" },
        key: { label: "Key", takesFile: true },
        issuer: { label: "Issuer", placeholder: "Optional" },
        audience: { label: "Audience", placeholder: "Optional" },
        subject: { label: "Subject", placeholder: "Optional" },
        extra_claims: { label: "Extra claims", hint: "A JSON object.", placeholder: '{ "tenant": "work" }', rows: 3 },
      },
      oauth2: {
        token_url: { label: "Token URL", placeholder: "https://id.example.com/token", wide: true },
        client_id: { label: "Client ID" },
        scope: { label: "Scope", placeholder: "Optional" },
        client_secret: { label: "Client secret" },
      },
    },
  },
  signature: {
    label: "Signature scheme",
    kinds: { none: "None", ...SIGNATURE_SCHEMES },
    kindOf: ({ scheme = "hmac" }) => String(scheme),
    start: (scheme) => ({ scheme }),
    members: {
      standard: signedWith("Leave it empty: Tierhook makes one when you save, and shows it once."),
      github: signedWith("The receiver's webhook secret. It checks X-Hub-Signature-256 with it."),
      hmac: {
        ...signedWith(),
        header: { label: "Signature header", placeholder: "X-CDS-Signature" },
        timestamp_header: { label: "Timestamp header", placeholder: "X-CDS-Timestamp" },
        algorithm: { label: "Hash", choices: { sha256: "SHA-256", sha512: "SHA-512" } },
      },
    },
  },
  client_cert: {
    label: "Mutual TLS",
    kinds: { none: "None", on: "Mutual TLS" },
    kindOf: () => "on",
    start: () => ({}),
    members: {
      on: {
        cert: { label: "Certificate", placeholder: "-----BEGIN CERTIFICATE-----", rows: 3 },
        key: { label: "Private key" },
      },
    },
  },
  batch: {
    label: "Batching",
    kinds: { none: "One event in each request", on: "Several events in one request" },
    kindOf: () => "on",
    start: () => ({ max_events: 100, max_wait_seconds: 5 }),
    members: { on: { max_events: { label: "Most events" }, max_wait_seconds: { label: "Seconds to wait for more" } } },
  },
};

function signedWith(hint?: string): { secret: MemberLook } {
  return { secret: { label: "Signing secret", hint } };
}

/** A table's members, and a function that sets some of them and takes out those that are undefined. */
export function useTable(field: FieldName): [members: Members, patch: (changes: Members) => void] {
  const form = useForm();
  const members = (form.draft[field] || {}) as Members;
  function patch(changes: Members): void {
    const kept = Object.entries({ ...members, ...changes }).filter(([, value]) => value !== undefined);
    form.set({ [field]: Object.fromEntries(kept) });
  }
  return [members, patch];
}

/** A field that is a table, such as `auth`. It is replaced whole. */
export function TableField({ field }: { field: TableName }): ReactNode {
  const form = useForm();
  const { label, kinds, start, members } = TABLES[field];
  const kindOf = (table: unknown): string => (table ? TABLES[field].kindOf(table as Members) : "none");
  const secretOf = (table: Members) => (field === "batch" ? undefined : secretNameOf(field, table));
  const saved = form.original[field] as Members | undefined;
  const kind = kindOf(form.draft[field]);
  const hadSecret = saved?.[`${secretOf(saved)}_set`] === true;
  const isStored = hadSecret && kindOf(saved) === kind;
  const isNoneAbove = kindOf(form.baseOf(field).value) === "none";
  const takesNone = isNoneAbove || field === "auth" || canRemove(form, field);
  const offered = Object.entries(kinds).filter(([value]) => value !== "none" || takesNone);

  function choose(chosen: string): void {
    if (chosen === "none" && isNoneAbove) form.set({ [field]: "" });
    else if (chosen === "none" && field !== "auth") form.set({ [field]: null });
    else form.set({ [field]: saved && kindOf(saved) === chosen ? saved : start(chosen) });
  }

  const error = form.refusal?.fields.find(({ path }) => [field, `${field}.mode`].includes(path))?.message;
  const hiddenLabel = <span className="sr-only">{label}</span>;
  return (
    <Setting name={field} layout="group" className="col-span-full">
      <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
        <Field label={hiddenLabel} hint={FIELDS[field].hint} error={error} className="col-span-full -mt-1.5">
          <Select options={offered} value={kind} onValueChange={choose} />
        </Field>
        {hadSecret && !isStored && (
          <p role="status" className="col-span-full text-xs text-warn">
            Saving deletes the stored secret, and it cannot be brought back. Choose “{kinds[kindOf(saved)]}” to keep it.
          </p>
        )}
        {Object.entries(members[kind] ?? {}).map(([name, look]) =>
          name === secretOf(start(kind)) ? (
            <Secret key={name} field={field} name={name} isStored={isStored} {...look} />
          ) : (
            <Member key={name} field={field} name={name} {...look} />
          ),
        )}
      </div>
    </Setting>
  );
}

interface MemberProps extends MemberLook {
  field: TableName;
  name: string;
}

function Member({ field, name, label, hint, wide, ...look }: MemberProps): ReactNode {
  const [members, patch] = useTable(field);
  const given = members[name] ?? "";
  const value = typeof given === "object" ? JSON.stringify(given, null, 2) : String(given);
  const fault = useForm().errorAt(`${field}.${name}`);
  const error = fault && (value === "" ? "Fill this in." : fault);
  return (
    <Field label={label} hint={hint} error={error} className={look.rows || wide ? "col-span-full" : undefined}>
      <Box {...look} value={value} onChange={(text) => patch({ [name]: text })} />
    </Field>
  );
}

interface SecretProps extends MemberProps {
  /** Whether the level has this secret stored, for the kind that is chosen. */
  isStored: boolean;
}

/** A secret: typed and stored, or read by the worker from a variable or a file. A stored one is never read back. */
function Secret({ field, name, label, takesFile, isStored, ...props }: SecretProps): ReactNode {
  const whenEmpty = props.hint ?? "It is stored encrypted, and never shown again.";
  const form = useForm();
  const [members, patch] = useTable(field);
  const [variable, file, mark] = [`${name}_env`, `${name}_file`, `${name}_set`];
  const sources = { [name]: "Tierhook", [variable]: "A variable", ...(takesFile && { [file]: "A file" }) };
  const source = [variable, file].find((key) => key in members) ?? name;
  const value = String(members[source] ?? "");
  const error = [name, variable, file].map((key) => form.errorAt(`${field}.${key}`)).find(Boolean);

  function moveTo(chosen: string): void {
    const start = chosen !== name ? { [chosen]: "" } : isStored && { [name]: null, [mark]: true };
    patch({ [name]: undefined, [mark]: undefined, [variable]: undefined, [file]: undefined, ...start });
  }

  const isPem = name === "key" && members.algorithm !== "HS256";
  const typedLook: BoxLook = isPem ? { rows: 3, placeholder: "-----BEGIN PRIVATE KEY-----" } : { secret: true };
  const look = {
    [name]: isStored ? { ...typedLook, placeholder: "Saved" } : typedLook,
    [variable]: { className: "font-mono", placeholder: "MY_VARIABLE" },
    [file]: { className: "font-mono", placeholder: "/etc/tierhook/key.pem" },
  }[source];
  const hint = {
    [name]: isStored ? "It is saved. Typing here changes it." : whenEmpty,
    [variable]: "The name of a variable in the worker's environment, read at each send.",
    [file]: "The path of a file on the worker's machine, read at each send.",
  }[source];
  const keptIn = (
    <>
      <span className="sr-only">{label}: </span>Kept in
    </>
  );
  return (
    <div className="col-span-full grid items-start gap-x-4 gap-y-3 sm:grid-cols-[minmax(0,1fr)_11rem]">
      <Field label={label} hint={hint} error={error && (value === "" ? "Fill this in." : error)}>
        <Box {...look} value={value} onChange={(text) => patch({ [source]: text })} />
      </Field>
      <SelectField label={keptIn} options={Object.entries(sources)} value={source} onValueChange={moveTo} />
    </div>
  );
}
