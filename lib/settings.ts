import { z } from "zod";

const schema = z.object({
  PORT: z.coerce.number().int().min(0).max(65535).default(3000),
  TIERHOOK_HOST: z.string().optional(),
  DATABASE_URL: z.string().optional(),
  TIERHOOK_DATA_DIR: z.string().default("/var/lib/tierhook"),
  TIERHOOK_SECRET_KEY: z.string().optional(),
  TIERHOOK_ADMIN_EMAIL: z.string().optional(),
  TIERHOOK_ADMIN_PASSWORD: z.string().optional(),
  TIERHOOK_ADMIN_TOKEN: z.string().min(24).optional(),
  TIERHOOK_RETENTION_DAYS: z.coerce.number().positive().default(180),
  TIERHOOK_CONFIG_FILE: z.string().optional(),
  TIERHOOK_EGRESS_CIDRS: list(),
  TIERHOOK_EGRESS_HOSTS: list(),
  TIERHOOK_REQUIRE_HTTPS: z.stringbool().default(false),
  TIERHOOK_OIDC_ISSUER: z.url().optional(),
  TIERHOOK_OIDC_CLIENT_ID: z.string().optional(),
  TIERHOOK_OIDC_CLIENT_SECRET: z.string().optional(),
  TIERHOOK_OIDC_NAME: z.string().default("single sign-on"),
  TIERHOOK_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  TIERHOOK_URL: z.url().optional(),
  TIERHOOK_TOKEN: z.string().optional(),
});

function list(): z.ZodType<string[], string | undefined> {
  return z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean));
}

export type Settings = z.output<typeof schema>;

export function readSettings(env: Record<string, string | undefined>): Settings {
  return schema.parse(env);
}
