// How the form shows the fields that are tables: first a choice of the table's kind, then the members of that kind.

import { AUTH_MODES, SIGNATURE_SCHEMES } from "@/components/config/values";
import type { BoxLook } from "./box";
import type { Members } from "./draft";

export interface MemberLook extends BoxLook {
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
        algorithm: { label: "Algorithm", choices: ["HS256", "RS256", "ES256"] },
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
        algorithm: { label: "Hash", choices: ["sha256", "sha512"] },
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
