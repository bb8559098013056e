import { z } from "zod";
import { stopSchema } from "@/lib/config/routing";
import { workerSchema } from "@/lib/config-edit/lacks";
import { STATES } from "@/lib/events/delivery";
import { healthSchema } from "../lanes/schemas";
import { problemCountsSchema } from "../problems/schemas";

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
