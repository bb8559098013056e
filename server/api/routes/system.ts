import { z } from "zod";
import { withinDeadline } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import { allowsPrivateAddresses } from "@/lib/config/configuration";
import { METRICS_TYPE, renderMetrics } from "@/lib/health/metrics";
import { statusSchema } from "@/lib/health/status/schemas";
import { readStatus } from "@/lib/health/status/status";
import { readStorage, startBackup, storageSchema } from "@/lib/install/storage";
import { currentConfiguration } from "@/lib/routing/current";
import { route } from "../route";

const HEALTH_DEADLINE_MS = 2000;

const egressPolicySchema = z.object({
  allow_private_addresses: z.boolean().describe("From the global block."),
  cidrs: z.array(z.string()).describe("`TIERHOOK_EGRESS_CIDRS`: ranges that are allowed although they would not be."),
  hosts: z.array(z.string()).describe("`TIERHOOK_EGRESS_HOSTS`. Empty means any host."),
  require_https: z.boolean().describe("`TIERHOOK_REQUIRE_HTTPS`."),
  proxy: z.string().nullable().describe("`TIERHOOK_PROXY`, without its user and password."),
  no_proxy: z.array(z.string()).describe("`TIERHOOK_NO_PROXY`."),
});

export const systemRoutes = [
  route("GET /api/status", {
    role: "viewer",
    summary: "Read the workers, the totals and what needs attention",
    result: statusSchema,
    handle: ({ ctx }) => readStatus(ctx),
  }),
  route("GET /metrics", {
    role: "viewer",
    summary: "Scrape the Prometheus metrics",
    result: z.string(),
    resultType: METRICS_TYPE,
    handle: ({ ctx }) => renderMetrics(ctx),
  }),
  route("GET /healthz", {
    role: "open",
    summary: "200 when the database answers, else 503",
    result: z.object({ status: z.literal("ok") }),
    async handle({ ctx }) {
      await withinDeadline(ctx.db.sql("select"), HEALTH_DEADLINE_MS).catch(() => {
        throw new TierhookError("database_unavailable", "The database is not answering.");
      });
      return { status: "ok" as const };
    },
  }),
  route("GET /api/egress", {
    role: "viewer",
    summary: "Say where requests may go",
    result: egressPolicySchema,
    // By this process's settings. A worker on another machine reads its own.
    handle: async ({ ctx }) => ({
      allow_private_addresses: allowsPrivateAddresses(await currentConfiguration(ctx)),
      cidrs: ctx.settings.TIERHOOK_EGRESS_CIDRS,
      hosts: ctx.settings.TIERHOOK_EGRESS_HOSTS,
      require_https: ctx.settings.TIERHOOK_REQUIRE_HTTPS,
      proxy: ctx.settings.TIERHOOK_PROXY ? new URL(ctx.settings.TIERHOOK_PROXY).origin : null,
      no_proxy: ctx.settings.TIERHOOK_NO_PROXY,
    }),
  }),
  route("GET /api/storage", {
    role: "admin",
    summary: "Show the last backup, and what the data takes on disk",
    result: storageSchema,
    handle: ({ ctx }) => readStorage(ctx),
  }),
  route("POST /api/backups", {
    role: "admin",
    summary: "Start a backup like the daily one",
    description: "`GET /api/storage` has its progress, and then its result.",
    body: z.strictObject({}).optional(),
    status: 202,
    result: storageSchema,
    handle: ({ ctx, actor }) => startBackup(ctx, actor),
  }),
];
