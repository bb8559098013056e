import { z } from "zod";
import { isTable, line, prose } from "@/lib/base/text";

const word = line(1024).min(1);
const literal = prose(16_384).nullish().describe("Never read back. Leave it out to keep it; `null` alone clears it.");
const variable = line(256).min(1).optional().describe("The environment variable that the worker reads it from.");
const stored = z.boolean().optional().describe("True when one is stored. Send it back to keep that one.");

type SecretShape<Name extends string> = Record<Name, typeof literal> &
  Record<`${Name}_env`, typeof variable> &
  Record<`${Name}_set`, typeof stored>;

/** A secret comes as three fields. Masking and keeping find it by its `_set` field. */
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

export const authSchema = z.discriminatedUnion("mode", [
  z.strictObject({ mode: z.literal("none") }),
  z.strictObject({ mode: z.literal("basic"), username: word, ...secret("password") }),
  z.strictObject({ mode: z.literal("bearer"), ...secret("token") }),
  z.strictObject({ mode: z.literal("custom"), header: word, ...secret("value") }),
  z.strictObject({
    mode: z.literal("jwt"),
    algorithm: z.enum(["HS256", "RS256", "ES256"]),
    ...secret("key"),
    key_file: line(4096).min(1).optional(),
    issuer: word.optional(),
    audience: word.optional(),
    subject: word.optional(),
    ttl_seconds: z.int().min(1).max(31_536_000).optional(),
    extra_claims: claims.optional(),
  }),
  z.strictObject({
    mode: z.literal("oauth2"),
    token_url: line(8192).min(1),
    client_id: word,
    ...secret("client_secret"),
    scope: word.optional(),
  }),
]);

export const signatureSchema = z.strictObject({
  scheme: z.enum(["hmac", "standard"]).optional(),
  ...secret("secret"),
  algorithm: z.enum(["sha256", "sha512"]).optional(),
  header: word.optional(),
  timestamp_header: word.optional(),
});

export const clientCertSchema = z.strictObject({ cert: prose(65_536), ...secret("key") });

/** As it is stored: a secret is there or it is not. */
type Stored<Written> = {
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

export const CREDENTIAL_FIELDS = ["auth", "signature", "client_cert"] as const;
export type CredentialField = (typeof CREDENTIAL_FIELDS)[number];

/** The schema of a credential: for `auth`, that of its mode, if it has a known one. */
export function credentialSchema(field: CredentialField, credential: object): z.ZodObject | undefined {
  if (field !== "auth") return field === "signature" ? signatureSchema : clientCertSchema;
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
  const keys = Object.keys(credentialSchema(field, credential)?.shape ?? {});
  return keys.find((key) => key.endsWith("_set"))?.slice(0, -"_set".length);
}
