import { resolve } from "node:path";
import envPaths from "env-paths";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { cannotStart } from "./errors";
import { originOf } from "./url";

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

const path = z.string().transform((text) => resolve(text));
const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const wholeNumber = (most: number) =>
  z
    .string()
    .refine((text) => /^\d+$/.test(text) && Number(text) <= most, `must be a whole number from 0 to ${most}`)
    .transform(Number);
const port = wholeNumber(65535);
const days = z
  .string()
  .transform(Number)
  .refine((number) => number > 0 && number <= 36500, "must be a number of days above 0, at most 36500");
const key = z
  .string()
  .trim()
  .regex(/^[\w+/-]{43}=?$/, "must be 32 bytes in base64, as `openssl rand -base64 32` prints them");
const range = z.string().refine((text) => ipaddr.isValidCIDR(text), {
  error: ({ input }) => `has "${input}", which is not a range such as 192.168.1.0/24 (for one address, add /32)`,
});
const host = z.string().regex(/^[^/@]+$/, {
  error: "takes host names alone, such as hooks.example.com, without a scheme or path",
});

const proxy = z.string().refine((text) => {
  const url = URL.parse(text);
  return /^https?:$/.test(url?.protocol ?? "") && url?.pathname === "/" && !/[?#\s]/.test(text) && url.port !== "0";
}, "must look like http://proxy.lan:3128 or https://user:password@proxy.lan, with / ? and # in a password percent-encoded");
const hostOrRange = z
  .string()
  .refine((text) => /^(\*|\*?[\w.-]+)$/.test(text) || ipaddr.isValid(text) || ipaddr.isValidCIDR(text), {
    error: "takes host names, addresses and ranges, such as example.com or 203.0.113.0/24, without a scheme or port",
  });

function listOf(item: z.ZodString): z.ZodType<string[], string | undefined> {
  return z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));
}

/** PostgreSQL does not run as root, and its user cannot enter root's home. */
function defaultDataDir(): string {
  return process.getuid?.() === 0 ? "/var/lib/tierhook" : envPaths("tierhook", { suffix: "" }).data;
}

const schema = z.object({
  PORT: port.default(3000),
  TIERHOOK_HOST: z.string().optional(),
  TIERHOOK_MAIL_PORT: port.optional(),
  TIERHOOK_PUBLIC_URL: httpUrl
    .refine((text) => !/[?#@]/.test(text), "must be the address of the pages alone, such as https://hooks.example.com")
    .transform((text) => new URL(text).href.replace(/\/+$/, ""))
    .optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must look like postgresql://user:password@host:5432/database")
    .optional(),
  TIERHOOK_DATA_DIR: path.default(defaultDataDir),
  TIERHOOK_PG_BIN: path.optional(),
  TIERHOOK_SECRET_KEY: key.optional(),
  TIERHOOK_NEW_SECRET_KEY: key.optional(),
  TIERHOOK_ADMIN_EMAIL: z
    .string()
    .regex(/^[^\s@]+@[^\s@]+$/, "must be an email address")
    .optional(),
  TIERHOOK_ADMIN_PASSWORD: z.string().optional(),
  TIERHOOK_ADMIN_TOKEN: z
    .string()
    .min(24, "must have 24 characters or more")
    .regex(/^[!-~]+$/, "must be ASCII without spaces, to fit in a header")
    .optional(),
  TIERHOOK_RETENTION_DAYS: days.default(180),
  TIERHOOK_AUDIT_DAYS: days.optional(),
  TIERHOOK_BACKUP_DIR: path.optional(),
  TIERHOOK_BACKUP_KEEP: wholeNumber(9999).default(7),
  TIERHOOK_CONFIG_FILE: path.optional(),
  TIERHOOK_HEARTBEAT_URL: z
    .string()
    .refine((text) => originOf(text).startsWith("http"), "must be an http or https URL, with no spaces")
    .optional(),
  TIERHOOK_EGRESS_CIDRS: listOf(range),
  TIERHOOK_EGRESS_HOSTS: listOf(host),
  TIERHOOK_REQUIRE_HTTPS: z.stringbool("must be true or false").default(false),
  TIERHOOK_PROXY: proxy.optional(),
  TIERHOOK_NO_PROXY: listOf(hostOrRange),
  TIERHOOK_OIDC_ISSUER: httpUrl.optional(),
  TIERHOOK_OIDC_CLIENT_ID: z.string().optional(),
  TIERHOOK_OIDC_CLIENT_SECRET: z.string().optional(),
  TIERHOOK_OIDC_NAME: z.string().default("single sign-on"),
  TIERHOOK_LOG_LEVEL: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`).default("info"),
  TIERHOOK_URL: httpUrl.optional(),
  TIERHOOK_TOKEN: z.string().trim().optional(),
});

export type Settings = z.output<typeof schema>;

export const SETTING_NAMES = schema.keyof().options;

/** Settings that mean nothing without one another. */
const SET_TOGETHER: (keyof Settings)[][] = [
  ["TIERHOOK_ADMIN_EMAIL", "TIERHOOK_ADMIN_PASSWORD"],
  ["TIERHOOK_OIDC_ISSUER", "TIERHOOK_OIDC_CLIENT_ID", "TIERHOOK_OIDC_CLIENT_SECRET"],
];

/** Refuses with a line for each bad setting. An empty variable is unset: compose files pass those on. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  const result = schema.safeParse(given);
  const problems = (result.error?.issues ?? []).map((issue) => `${String(issue.path[0])} ${issue.message}.`);
  for (const names of SET_TOGETHER) {
    const present = names.find((name) => given[name]);
    const missing = names.filter((name) => !given[name]);
    if (present) problems.push(...missing.map((name) => `${name} must be set, because ${present} is.`));
  }
  if (!result.success || problems.length > 0) throw cannotStart(problems.join("\n"));
  return result.data;
}
