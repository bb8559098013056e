import { randomBytes } from "node:crypto";
import type { FieldError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import {
  authSchema,
  belongsToAnotherMode,
  type CredentialField,
  credentialSchema,
  secretNameOf,
} from "@/lib/config/credentials";
import { parseMembers } from "./faults";

type Members = Record<string, unknown>;

export interface ParsedCredential {
  /** Absent when there are errors. */
  value?: Members;
  errors: FieldError[];
  /** The signing secret that was made for it. */
  generated?: string;
}

/** The least that RFC 7518 and Standard Webhooks allow. */
const HS256_KEY_BYTES = 32;
const STANDARD_KEY_BYTES = 24;

const MODES = authSchema.options.map(({ shape }) => shape.mode.value).join(", ");

export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

/** Parses `auth`, `signature` or `client_cert` as written, and decides between the secret given and the stored one. */
export function parseCredential(field: CredentialField, input: unknown, stored?: Members): ParsedCredential {
  if (!isTable(input)) return refused("", "Write an object of fields here.");
  const schema = credentialSchema(field, input);
  if (!schema) return refused("mode", `Set it to one of: ${MODES}. An auth is replaced whole, so each needs its mode.`);
  const { value, errors } = parseMembers(schema, input, (key) =>
    field === "auth" && belongsToAnotherMode(input, key)
      ? `The mode ${input.mode} does not use this. Remove it.`
      : undefined,
  );
  const name = secretNameOf(field, input);
  if (!name) return errors.length > 0 ? { errors } : { value, errors };
  if (errors.some(({ path }) => [name, `${name}_env`, "key_file", "scheme"].includes(path))) return { errors };

  // A token is often copied with a space, or with the word that Tierhook puts before it.
  if (typeof value.token === "string" && value.token !== stored?.token)
    value.token = value.token.replace(/^\s*(Bearer\s+)?/i, "").trim();
  const sameKind = stored && kindOf(stored) === kindOf(value);
  const chosen = chooseSecret(name, value, input[name] === null, sameKind ? stored : {});
  return errors.length > 0 ? { errors: [...errors, ...chosen.errors] } : chosen;
}

/** A kept secret stays with its auth mode or signature scheme. */
function kindOf(credential: Members): unknown {
  return credential.mode ?? credential.scheme ?? "hmac";
}

function chooseSecret(name: string, written: Members, isNull: boolean, stored: Members): ParsedCredential {
  const { [`${name}_set`]: marked, ...value } = written;
  const twin = `${name}_env`;
  const sources = [name, twin, "key_file"].filter((source) => value[source] !== undefined);

  if (sources.length > 1) {
    // Whoever saves what they read sends the old source back beside the new one.
    const fresh = sources.filter((source) => value[source] !== stored[source]);
    if (fresh.length !== 1 && value.mode === "jwt") return refused(name, "Set only one of key, key_env and key_file.");
    const winner = value.mode === "jwt" ? fresh[0] : name;
    for (const source of sources) if (source !== winner) delete value[source];
  } else if (sources.length === 0) {
    if (stored[name] !== undefined && (marked || !isNull)) value[name] = stored[name];
    else if (marked) return refused(name, `${name}_set is true, but none is stored here. Set ${name} or ${twin}.`);
    else if (value.scheme === "standard") {
      const generated = newSigningSecret();
      return { value: { ...value, secret: generated }, errors: [], generated };
    } else return refused(name, `Set ${name}${value.mode === "jwt" ? ", key_file" : ""} or ${twin}.`);
  }

  const weakness = value[name] !== stored[name] && typeof value[name] === "string" && weaknessOf(value[name], value);
  if (weakness) return refused(name, weakness);

  // What Tierhook knows about a secret goes with it. Absent members fall away when the value is stored.
  const { previous, in_file } = value[name] === stored[name] ? stored : {};
  return { value: { ...value, previous, in_file }, errors: [] };
}

/** Judges a new secret only: a stored one has a receiver that knows it, and keeps working. */
function weaknessOf(secret: string, { scheme, algorithm }: Members): string | undefined {
  if (secret.trim() === "") return "This is blank. Enter the secret, or leave it out to keep the stored one.";
  if (algorithm === "HS256" && Buffer.byteLength(secret) < HS256_KEY_BYTES) {
    return `An HS256 key needs at least ${HS256_KEY_BYTES} bytes. Make one with: openssl rand -hex 32`;
  }
  const key = scheme === "standard" && /^whsec_([\w+/=]+)$/.exec(secret)?.[1];
  if (key && Buffer.from(key, "base64").length < STANDARD_KEY_BYTES) {
    return `The key after whsec_ needs at least ${STANDARD_KEY_BYTES} bytes. Leave it out, and Tierhook makes one.`;
  }
  return undefined;
}

function refused(path: string, message: string): ParsedCredential {
  return { errors: [{ path, message }] };
}
