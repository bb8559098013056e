// Apart from scope.ts and delivery.ts, so that a page which shows events need not load zod.
import { z } from "zod";
import type { Scope } from "./scope";

export const explanationSchema = z
  .object({ cause: z.string(), next_step: z.string() })
  .meta({ id: "Explanation", description: "A failure in plain words." });
export type Explanation = z.output<typeof explanationSchema>;

/** A scope as a user writes it, brought to the form it is stored in. */
export const scopeSchema = z
  .string()
  .max(1024)
  .regex(/^(global|account:[^:]*:.+|pair:.+)$/, "Write global, account:<provider>:<email> or pair:<uid>.")
  .overwrite((scope) => scope.replace(/^(account:[^:]*:)(.+)$/, (_, head, email) => head + email.toLowerCase()))
  .describe("`global`, `account:<provider>:<email>` or `pair:<uid>`.") as unknown as z.ZodType<Scope, string>;

/** What an event was about, as the configuration names it today. */
export const subjectShape = {
  pair: z.object({ uid: z.string(), label: z.string().nullable() }).nullable(),
  account: z.object({ provider: z.string(), email: z.string() }).nullable(),
};
