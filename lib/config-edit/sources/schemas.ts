import { z } from "zod";
import { line } from "@/lib/base/text";
import { SOURCE_LEVELS } from "@/lib/config/sources";
import { scopeSchema } from "@/lib/events/scope";
import { KIND_NAMES } from "@/lib/sources";
import { isOwnVariable, VARIABLE_NAME } from "@/lib/transport/secrets";

const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,31}$/, "Write up to 32 of a-z, 0-9, _ and -, such as grafana.")
  .describe("Its events have the type `<name>.<the sender's type>`.");

const variable = line(256)
  .regex(VARIABLE_NAME, "Write the name of an environment variable, such as GITHUB_SECRET.")
  .refine((text) => !isOwnVariable(text), "This variable is one of Tierhook's own. Use another.");

export const newSourceSchema = z.strictObject({
  name,
  kind: z.enum(KIND_NAMES),
  secret: line(1024).regex(/\S/, "This is blank.").nullish().describe("What the sender signs with. `null` removes it."),
  secret_env: variable.nullish().describe("The web process's variable that holds the secret."),
  level: z
    .enum(SOURCE_LEVELS)
    .nullish()
    .describe("Of a message of free text that states none. With `urgent`, all of its bad news is urgent."),
  scope: scopeSchema.nullish(),
  enabled: z.boolean().optional(),
});
export type NewSource = z.output<typeof newSourceSchema>;

export const sourcePatchSchema = newSourceSchema.partial();
export type SourcePatch = z.output<typeof sourcePatchSchema>;

/** A `[[sources]]` table. The marks stand for what an export leaves out. */
export const sourceTableSchema = newSourceSchema.extend({
  key_set: z.boolean().optional(),
  secret_set: z.boolean().optional(),
});
export type SourceTable = z.output<typeof sourceTableSchema>;
