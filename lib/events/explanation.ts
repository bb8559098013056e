// Apart from delivery.ts, so that a page which shows deliveries need not load zod.
import { z } from "zod";

export const explanationSchema = z
  .object({ cause: z.string(), next_step: z.string() })
  .meta({ id: "Explanation", description: "A failure in plain words." });
export type Explanation = z.output<typeof explanationSchema>;
