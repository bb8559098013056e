"use client";

import type { ReactNode } from "react";
import { AUTH_MODES, SIGNATURE_SCHEMES } from "@/components/config/values";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { secretNameOf } from "@/lib/config/credentials";
import type { Members } from "./draft";
import { canRemove, useForm } from "./form-context";
import { Member, Secret, useTable } from "./members";
import { Setting } from "./setting";

type TableField = "auth" | "signature" | "client_cert" | "batch";

/** Which of its kinds a table is: an auth's mode, a signature's scheme, or just `on`. */
function kindOf(field: TableField, table: unknown): string {
  if (!table) return "none";
  const { mode, scheme = "hmac" } = table as Members;
  return field === "auth" ? String(mode) : field === "signature" ? String(scheme) : "on";
}

interface KindsProps {
  field: TableField;
  /** The choice's own label. */
  label: string;
  kinds: Record<string, string>;
  hint?: string;
  /** What a table of this kind starts as. */
  start(kind: string): Members;
  children(kind: string, isStored: boolean): ReactNode;
}

/** A table that is replaced whole: a choice of its kind, then that kind's members. */
function Kinds({ field, label, kinds, hint, start, children }: KindsProps): ReactNode {
  const form = useForm();
  const kind = kindOf(field, form.draft[field]);
  const saved = form.original[field] as Members | undefined;
  const hadSecret = field !== "batch" && saved?.[`${secretNameOf(field, saved)}_set`] === true;
  const isStored = hadSecret && kindOf(field, saved) === kind;
  const isNoneAbove = kindOf(field, form.baseOf(field).value) === "none";
  const takesNone = isNoneAbove || field === "auth" || canRemove(form, field);
  const offered = Object.entries(kinds).filter(([value]) => value !== "none" || takesNone);

  function choose(chosen: string): void {
    if (chosen === "none" && isNoneAbove) form.set({ [field]: "" });
    else if (chosen === "none" && field !== "auth") form.set({ [field]: null });
    else form.set({ [field]: saved && kindOf(field, saved) === chosen ? saved : start(chosen) });
  }

  const error = form.refusal?.fields.find(({ path }) => [field, `${field}.mode`].includes(path))?.message;
  return (
    <Setting name={field} layout="group" className="col-span-full">
      <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
        <Field
          label={<span className="sr-only">{label}</span>}
          hint={hint}
          error={error}
          className="col-span-full -mt-1.5"
        >
          <Select value={kind} onChange={(event) => choose(event.target.value)}>
            {offered.map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </Select>
        </Field>
        {hadSecret && !isStored && (
          <p role="status" className="col-span-full text-xs text-warn">
            Saving deletes the stored secret, and it cannot be brought back. Choose “{kinds[kindOf(field, saved)]}” to
            keep it.
          </p>
        )}
        {kind !== "none" && children(kind, isStored)}
      </div>
    </Setting>
  );
}

export function AuthField(): ReactNode {
  const start = (mode: string) => (mode === "jwt" ? { mode, algorithm: "HS256" } : { mode });
  return (
    <Kinds field="auth" label="Authentication mode" kinds={AUTH_MODES} start={start}>
      {(mode, isStored) => <AuthMembers key={mode} mode={mode} isStored={isStored} />}
    </Kinds>
  );
}

function AuthMembers({ mode, isStored }: { mode: string; isStored: boolean }): ReactNode {
  const { algorithm } = useTable("auth").members;
  const secret = { of: "auth", isStored } as const;
  switch (mode) {
    case "basic":
      return (
        <>
          <Member of="auth" name="username" label="Username" wide />
          <Secret {...secret} name="password" label="Password" />
        </>
      );
    case "bearer":
      return <Secret {...secret} name="token" label="Token" />;
    case "custom":
      return (
        <>
          <Member of="auth" name="header" label="Header" placeholder="X-API-Key" wide />
          <Secret {...secret} name="value" label="Value" />
        </>
      );
    case "jwt":
      return (
        <>
          <Member of="auth" name="algorithm" label="Algorithm" options={["HS256", "RS256", "ES256"]} />
          <Member of="auth" name="ttl_seconds" label="Lifetime in seconds" placeholder="300" />
          <Secret {...secret} name="key" label="Key" isPem={algorithm !== "HS256"} takesFile />
          <Member of="auth" name="issuer" label="Issuer" placeholder="Optional" />
          <Member of="auth" name="audience" label="Audience" placeholder="Optional" />
          <Member of="auth" name="subject" label="Subject" placeholder="Optional" />
          <Member
            of="auth"
            name="extra_claims"
            label="Extra claims"
            hint="A JSON object."
            placeholder='{ "tenant": "work" }'
            multiline
          />
        </>
      );
    default:
      return (
        <>
          <Member of="auth" name="token_url" label="Token URL" placeholder="https://id.example.com/token" wide />
          <Member of="auth" name="client_id" label="Client ID" />
          <Member of="auth" name="scope" label="Scope" placeholder="Optional" />
          <Secret {...secret} name="client_secret" label="Client secret" />
        </>
      );
  }
}

export function SignatureField(): ReactNode {
  return (
    <Kinds
      field="signature"
      label="Signature scheme"
      kinds={{ none: "None", ...SIGNATURE_SCHEMES }}
      hint="Lets the receiver check that the body came from here, unchanged."
      start={(scheme) => ({ scheme })}
    >
      {(scheme, isStored) => {
        const secret = { of: "signature", name: "secret", label: "Signing secret", isStored } as const;
        if (scheme === "github") {
          return (
            <Secret {...secret} whenEmpty="The receiver's webhook secret. It checks X-Hub-Signature-256 with it." />
          );
        }
        return scheme === "standard" ? (
          <Secret {...secret} whenEmpty="Leave it empty: Tierhook makes one when you save, and shows it once." />
        ) : (
          <>
            <Secret {...secret} />
            <Member of="signature" name="header" label="Signature header" placeholder="X-CDS-Signature" />
            <Member of="signature" name="timestamp_header" label="Timestamp header" placeholder="X-CDS-Timestamp" />
            <Member of="signature" name="algorithm" label="Hash" options={["sha256", "sha512"]} />
          </>
        );
      }}
    </Kinds>
  );
}

export function ClientCertField(): ReactNode {
  return (
    <Kinds field="client_cert" label="Mutual TLS" kinds={{ none: "None", on: "Mutual TLS" }} start={() => ({})}>
      {(_kind, isStored) => (
        <>
          <Member
            of="client_cert"
            name="cert"
            label="Certificate"
            placeholder="-----BEGIN CERTIFICATE-----"
            multiline
          />
          <Secret of="client_cert" name="key" label="Private key" isStored={isStored} isPem />
        </>
      )}
    </Kinds>
  );
}

export function BatchField(): ReactNode {
  return (
    <Kinds
      field="batch"
      label="Batching"
      kinds={{ none: "One event in each request", on: "Several events in one request" }}
      start={() => ({ max_events: 100, max_wait_seconds: 5 })}
    >
      {() => (
        <>
          <Member of="batch" name="max_events" label="Most events" />
          <Member of="batch" name="max_wait_seconds" label="Seconds to wait for more" />
        </>
      )}
    </Kinds>
  );
}
