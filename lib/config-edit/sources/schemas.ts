import { z } from "zod";
import { sourceSettingsSchema } from "./plan";

export const sourceTableSchema = sourceSettingsSchema.extend({
  key_set: z.boolean().optional(),
  secret_set: z.boolean().optional(),
});
export type SourceTable = z.output<typeof sourceTableSchema>;
