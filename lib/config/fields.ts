import { z } from "zod";
import type { Scope } from "./scope";

const text = z.string().min(1);
const seconds = z.number().positive();
const patterns = z.array(text);

export const authSchema = z.discriminatedUnion("mode", [
  z.strictObject({ mode: z.literal("none") }),
  z.strictObject({
    mode: z.literal("basic"),
    username: text,
    password: text.optional(),
    password_env: text.optional(),
  }),
  z.strictObject({ mode: z.literal("bearer"), token: text.optional(), token_env: text.optional() }),
  z.strictObject({ mode: z.literal("custom"), header: text, value: text.optional(), value_env: text.optional() }),
  z.strictObject({
    mode: z.literal("jwt"),
    algorithm: z.enum(["HS256", "RS256", "ES256"]),
    key: text.optional(),
    key_env: text.optional(),
    key_file: text.optional(),
    issuer: text.optional(),
    audience: text.optional(),
    subject: text.optional(),
    ttl_seconds: seconds.int().optional(),
    extra_claims: z.record(z.string(), z.unknown()).optional(),
  }),
  z.strictObject({
    mode: z.literal("oauth2"),
    token_url: text,
    client_id: text,
    client_secret: text.optional(),
    client_secret_env: text.optional(),
    scope: text.optional(),
  }),
]);
export type Auth = z.output<typeof authSchema>;

export const signatureSchema = z.strictObject({
  scheme: z.enum(["hmac", "standard"]).optional(),
  secret: text.optional(),
  secret_env: text.optional(),
  algorithm: z.enum(["sha256", "sha512"]).optional(),
  header: text.optional(),
  timestamp_header: text.optional(),
});
export type Signature = z.output<typeof signatureSchema> & {
  /** After a rotation: the secret before, and until when (epoch ms) it signs too. Never read or written by users. */
  previous?: { secret: string; until: number };
};

export const clientCertSchema = z.strictObject({ cert: text, key: text.optional(), key_env: text.optional() });
export type ClientCert = z.output<typeof clientCertSchema>;

/** The fields that `defaults` takes too. */
const tuning = z.object({
  enabled: z.boolean().default(true),
  timeout_seconds: seconds.default(15),
  max_attempts: z.int().min(1).default(12),
  retry_base_seconds: seconds.default(5),
  retry_max_seconds: seconds.default(21600),
  retry_on: z.enum(["transient", "any"]).default("transient"),
  max_age_seconds: seconds.default(259200),
  verify_tls: z.boolean().default(true),
  ca_cert: text.optional(),
  allow_private_network: z.boolean().default(false),
  include_paths: z.boolean().default(true),
  max_files_per_event: z.int().min(0).default(100),
  payload_form: z.enum(["standard", "minimal"]).default("standard"),
  schema_version: z.literal([1, 2]).default(1),
  format: z.enum(["envelope", "ntfy", "gotify", "slack", "discord", "template"]).default("envelope"),
});

const lane = z.object({
  concurrency: z.int().min(1).default(1),
  ordered: z.boolean().default(false),
  rate_limit_per_second: z.number().positive().optional(),
  breaker_threshold: z.int().min(0).default(10),
  breaker_probe_seconds: seconds.default(10),
  max_backlog: z.int().min(1).optional(),
  overflow: z.enum(["drop_oldest", "drop_newest"]).default("drop_oldest"),
  batch: z.strictObject({ max_events: z.int().min(1), max_wait_seconds: z.number().min(0) }).optional(),
});
export type LaneSettings = z.output<typeof lane>;

const effective = z.object({
  name: text,
  url: text,
  events: patterns,
  headers: z.record(z.string(), z.string()).default({}),
  auth: authSchema.default({ mode: "none" }),
  signature: signatureSchema.optional(),
  client_cert: clientCertSchema.optional(),
  when: text.optional(),
  template: text.optional(),
  content_type: text.optional(),
  ...tuning.shape,
  ...lane.shape,
});

/** A target as it fires in one scope: every level merged, every default filled in, its secrets in clear. */
export type EffectiveTarget = z.output<typeof effective> & {
  signature?: Signature;
  target_key: string;
  events_excluded: string[];
  sources: Record<string, Scope | "default">;
};

/** A whole target from a name, a URL, events and whatever differs from the defaults. */
export function standaloneTarget(fields: z.input<typeof effective>): EffectiveTarget {
  return { ...effective.parse(fields), target_key: `global|${fields.name}`, events_excluded: [], sources: {} };
}
