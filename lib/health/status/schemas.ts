import { z } from "zod";
import { stopSchema } from "@/lib/config/routing";
import { STATES } from "@/lib/events/delivery";
import { healthSchema } from "../lanes/schemas";
import { problemCountsSchema } from "../problems/schemas";

const workerSchema = z
  .object({
    id: z.string(),
    host: z.string(),
    pid: z.int(),
    version: z.string(),
    started_at: z.iso.datetime(),
    seen_at: z.iso.datetime(),
    lanes: z.int().describe("How many lanes it holds."),
    missing_secrets: z
      .array(z.object({ target_key: z.string(), source: z.string() }))
      .describe("Variables and key files that it cannot read."),
  })
  .meta({ id: "Worker" });
export type LiveWorker = z.output<typeof workerSchema>;

const attentionSchema = z
  .object({
    kind: z.enum([
      "disk_full",
      "no_worker",
      "emergency_stop",
      "config_file",
      "disk_low",
      "backup_failed",
      "target_down",
      "watch_missed",
      "target_behind",
      "missing_secret",
      "inbox",
      "refusals",
      "dead_letters",
    ]),
    message: z.string(),
    next_step: z.string(),
    target_id: z.string().nullable(),
  })
  .meta({ id: "Attention" });
export type Attention = z.output<typeof attentionSchema>;

export const statusSchema = z
  .object({
    version: z.string(),
    now: z.iso.datetime().describe("The database's clock."),
    workers: z.array(workerSchema).describe("Those that are alive."),
    totals: z.record(z.enum(STATES), z.int()).describe("Deliveries by state."),
    targets: z.record(z.enum([...healthSchema.options, "total", "paused", "disabled"]), z.int()),
    backlog_oldest_seconds: z.number(),
    last_event_at: z.iso.datetime().nullable(),
    last_backup_at: z.iso.datetime().nullable().describe("Of the last automatic backup."),
    emergency_stops: z.array(stopSchema),
    problems: problemCountsSchema.describe("The open ones."),
    mutes: z.int().describe("How many last now."),
    attention: z.array(attentionSchema).describe("What is wrong with Tierhook itself, worst first."),
  })
  .meta({ id: "Status" });
export type Status = z.output<typeof statusSchema>;
