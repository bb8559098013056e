import { z } from "zod";
import { isTable, line, prose } from "@/lib/base/text";
import { open, visibilityOf, visible } from "./visibility";

const word = line(1024).min(1);
const literal = visible("secret", prose(16_384).nullish()).describe(
  "Never read back. Leave it out to keep it; `null` alone clears it.",
);
const variable = open(line(256).min(1).optional()).describe("The environment variable that the worker reads it from.");
const stored = open(z.boolean().optional()).describe("True when one is stored. Send it back to keep that one.");

type SecretShape<Name extends string> = Record<Name, typeof literal> &
  Record<`${Name}_env`, typeof variable> &
  Record<`${Name}_set`, typeof stored>;

/** A secret comes as three members: itself, the variable to read it from instead, and the mark that a read shows. */
function secret<Name extends string>(name: Name): SecretShape<Name> {
  return { [name]: literal, [`${name}_env`]: variable, [`${name}_set`]: stored } as SecretShape<Name>;
}

/** What both JSON and TOML can hold. */
function isClaim(value: unknown, depth: number): boolean {
  if (Array.isArray(value) || isTable(value)) {
    return depth > 0 && Object.values(value).every((member) => isClaim(member, depth - 1));
  }
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

const claims = z
  .record(word, z.unknown())
  .refine(
    (value) => isClaim(value, 8) && JSON.stringify(value).length <= 8192,
    "Use text, numbers, booleans, lists and tables: 8 deep and 8,192 characters at most.",
  );

// Only admins read a member, unless it says otherwise with `open`, `visible` or `secret`.
export const authSchema = z.discriminatedUnion("mode", [
  z.strictObject({ mode: open(z.literal("none")) }),
  z.strictObject({ mode: open(z.literal("basic")), username: open(word), ...secret("password") }),
  z.strictObject({ mode: open(z.literal("bearer")), ...secret("token") }),
  z.strictObject({ mode: open(z.literal("custom")), header: open(word), ...secret("value") }),
  z.strictObject({
    mode: open(z.literal("jwt")),
    algorithm: open(z.enum(["HS256", "RS256", "ES256"])),
    ...secret("key"),
    key_file: open(line(4096).min(1)).optional(),
    issuer: open(word).optional(),
    audience: open(word).optional(),
    subject: open(word).optional(),
    ttl_seconds: open(z.int().min(1).max(31_536_000)).optional(),
    extra_claims: visible("names", claims).optional(),
  }),
  z.strictObject({
    mode: open(z.literal("oauth2")),
    token_url: visible("origin", line(8192).min(1)),
    client_id: open(word),
    ...secret("client_secret"),
    scope: open(word).optional(),
  }),
]);

export const signatureSchema = z.strictObject({
  scheme: open(z.enum(["hmac", "standard", "github"])).optional(),
  ...secret("secret"),
  algorithm: open(z.enum(["sha256", "sha512"])).optional(),
  header: open(word).optional(),
  timestamp_header: open(word).optional(),
});

export const clientCertSchema = z.strictObject({ cert: open(prose(65_536)), ...secret("key") });

/** As it is stored: a member is there or it is not, and a secret needs no mark. */
export type Stored<Written> = {
  [Key in keyof Written as Key extends `${string}_set` ? never : Key]: Exclude<Written[Key], null>;
};

export type Auth = Stored<z.output<typeof authSchema>>;
export type ClientCert = Stored<z.output<typeof clientCertSchema>>;
export type Signature = Stored<z.output<typeof signatureSchema>> & {
  /** After a rotation: the secret before, and until when (epoch ms) it signs too. Never read or written by users. */
  previous?: { secret: string; until: number };
  /** The secret is written in the managed file, where a rotation cannot reach it. */
  in_file?: true;
};

const CREDENTIALS = { auth: authSchema, signature: signatureSchema, client_cert: clientCertSchema };
export type CredentialField = keyof typeof CREDENTIALS;
export const CREDENTIAL_FIELDS = Object.keys(CREDENTIALS) as CredentialField[];

/** The schema of a credential: for `auth`, that of its mode, if it has a known one. */
export function credentialSchema(field: CredentialField, credential: object): z.ZodObject | undefined {
  if (field !== "auth") return CREDENTIALS[field];
  return authSchema.options.find(({ shape }) => "mode" in credential && shape.mode.value === credential.mode);
}

/** Whether the field is one of another mode than this `auth` has. */
export function belongsToAnotherMode(auth: object, key: string): boolean {
  const own = credentialSchema("auth", auth);
  const owners = authSchema.options.filter(({ shape }) => Object.hasOwn(shape, key));
  return own !== undefined && owners.length > 0 && !owners.some((owner) => owner === own);
}

/** The field of a credential that holds its secret. None has more than one. */
export function secretNameOf(field: CredentialField, credential: object): string | undefined {
  const members = Object.entries(credentialSchema(field, credential)?.shape ?? {});
  return members.find(([, schema]) => visibilityOf(schema) === "secret")?.[0];
}
