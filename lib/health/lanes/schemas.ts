import { z } from "zod";
import { targetSchema } from "@/lib/config/fields";
import { laneStateSchema } from "@/lib/config/routing";
import { effectiveSchema } from "@/lib/config/views";
import { CATEGORIES, HOLD_REASONS } from "@/lib/events/delivery";
import { explanationSchema } from "@/lib/events/schemas";

const time = z.iso.datetime();

export const healthSchema = z.enum(["healthy", "degraded", "down", "idle"]);
export type Health = z.output<typeof healthSchema>;

export const backlogSchema = z
  .object({
    pending: z.int(),
    retrying: z.int(),
    dead_letter: z.int(),
    delivered: z.int(),
    oldest_due_seconds: z.number().describe("0 when nothing is overdue."),
    last_delivered_at: time.nullable(),
    last_failure_category: z.enum(CATEGORIES).nullable(),
  })
  .meta({ id: "Backlog" });
export type BacklogCounts = z.output<typeof backlogSchema>;

const reasonSchema = explanationSchema
  .extend({
    category: z.enum(CATEGORIES).nullable().describe("Null when the reason is not a failure."),
    status: z.int().nullable(),
    since: time,
  })
  .meta({ id: "Reason", description: "Why a target is down or degraded, and since when." });
export type Reason = z.output<typeof reasonSchema>;

const holdSchema = z
  .object({
    kind: z.enum(["rewrite", "paused", "breaker", "retry_after", "ordered", "rate_limit", ...HOLD_REASONS]),
    message: z.string(),
    until: time.nullable(),
    delivery_id: z.string().nullable().describe("For `ordered`: the delivery that the others wait behind."),
  })
  .meta({ id: "Hold", description: "Why the lane's deliveries wait." });
export type LaneHold = z.output<typeof holdSchema>;

export const laneSchema = z
  .object({
    id: z.string(),
    target_key: z.string(),
    name: z.string(),
    scope: z.string(),
    scope_label: z.string().describe("The scope for people: `global`, an email or a pair's label."),
    origin: z.string().nullable().describe("Null once removed."),
    state: laneStateSchema,
    removed: z.boolean().describe("Gone from the configuration; its history stays."),
    fires: z.boolean().describe("False when the configuration switches it off in every scope."),
    verify_tls: z.boolean().describe("False when any scope skips the certificate check."),
    missing_secrets: z.array(z.string()).describe("Variables and key files that a worker cannot read."),
    health: healthSchema,
    reason: reasonSchema.nullable(),
    hold: holdSchema.nullable(),
    created_at: time,
    paused_at: time.nullable(),
    breaker_opened_at: time.nullable(),
    next_probe_at: time.nullable().describe("Null while nothing waits that could go as a probe."),
    backlog: backlogSchema,
    last_day: z
      .object({
        from: time.describe("When the first of the 24 hours began; the last is the present one."),
        delivered: z.array(z.int()),
        failed: z.array(z.int()),
        p95_ms: z.number().nullable(),
      })
      .describe("Attempts per hour."),
  })
  .meta({ id: "Lane" });
export type LaneView = z.output<typeof laneSchema>;

export const laneDetailSchema = laneSchema
  .extend({
    target: targetSchema.nullable().describe("The fields set at the key's own scope. Null once removed."),
    effective: effectiveSchema.nullable().describe("With everything it inherits there."),
    can_rotate: z.boolean().describe("Whether it signs with a `standard` secret that Tierhook stores."),
    rotation_until: time.nullable().describe("Until when the secret before the last rotation signs too."),
    managed: z.boolean().describe("The configuration file owns its fields. Its state can still be changed."),
    signing_secrets: z.record(z.string(), z.string()).optional().describe("Made by this save, and shown once."),
  })
  .meta({ id: "LaneDetail" });
export type LaneDetail = z.output<typeof laneDetailSchema>;

export const laneUseSchema = z
  .object({
    scope: z.string(),
    scope_label: z.string(),
    events: z.array(z.string()),
    overrides: z.array(z.string()).describe("The fields that this scope sets, when it is below the key's own."),
    verify_tls: z.boolean(),
  })
  .meta({ id: "LaneUse" });
export type LaneUse = z.output<typeof laneUseSchema>;

export const rangeSchema = z.enum(["1h", "24h", "7d"]);
export type Range = z.output<typeof rangeSchema>;

const figures = {
  delivered: z.int(),
  failed: z.int(),
  mean_ms: z.number().nullable(),
  p50_ms: z.number().nullable(),
  p95_ms: z.number().nullable(),
};

export const seriesSchema = z
  .object({
    step_seconds: z.int(),
    points: z.array(z.object({ at: time, ...figures })).describe("Attempts per step, oldest first, with no gaps."),
    total: z.object(figures),
  })
  .meta({ id: "Series" });
export type Series = z.output<typeof seriesSchema>;
