import { z } from "zod";
import { deliveryFilterSchema } from "@/lib/deliveries/filter";
import { filterText } from "@/lib/events/filter";

export const stopScopeSchema = filterText
  .regex(/^(global|account:[^:]+:.+)$/, "Expected global or account:<provider>:<email>.")
  .default("global");

const mode = z
  .enum(["data", "all"])
  .describe("`data` stops `sync.*`, `file.*`, `conflict.*` and `transfer.progress`; `all` stops everything.");

export const stopRequestSchema = z.strictObject({
  scope: stopScopeSchema,
  mode,
  replace: z.boolean().optional().describe("Lets `data` replace `all`. Without it, the stronger stop stays."),
});
export type StopRequest = z.output<typeof stopRequestSchema>;

export const stopSchema = z
  .object({ scope: z.string(), mode, started_at: z.iso.datetime(), started_by: z.string() })
  .meta({ id: "EmergencyStop" });
export type EmergencyStop = z.output<typeof stopSchema>;

export const stopReportSchema = stopSchema
  .extend({
    stopped: z.int().describe("The dead letters in its scope that were stopped since it began."),
    filter: deliveryFilterSchema.describe("Replays them, once the stop is lifted."),
  })
  .meta({ id: "EmergencyStopReport" });
export type StopReport = z.output<typeof stopReportSchema>;
