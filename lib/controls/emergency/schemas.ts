import { z } from "zod";
import { filterText } from "@/lib/base/paging";
import { stopModeSchema, stopSchema } from "@/lib/config/stops";
import { deliveryFilterSchema } from "@/lib/history/deliveries/filter";

export const stopScopeSchema = filterText
  .regex(/^(global|account:[^:]+:.+)$/, "Expected global or account:<provider>:<email>.")
  .default("global");

export const stopRequestSchema = z.strictObject({
  scope: stopScopeSchema,
  mode: stopModeSchema,
  replace: z.boolean().optional().describe("Lets `data` replace `all`. Without it, the stronger stop stays."),
});
export type StopRequest = z.output<typeof stopRequestSchema>;

export const stopReportSchema = stopSchema
  .extend({
    stopped: z.int().describe("The dead letters in its scope that were stopped since it began."),
    counting: z
      .boolean()
      .describe("It is still going through a long backlog, so `stopped` may grow. None of that is sent."),
    filter: deliveryFilterSchema.describe("Replays them, once the stop is lifted."),
  })
  .meta({ id: "EmergencyStopReport" });
export type StopReport = z.output<typeof stopReportSchema>;
