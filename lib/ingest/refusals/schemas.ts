import { z } from "zod";

export const refusalSchema = z
  .object({
    code: z.string().describe("As in the problem document that the sender got."),
    token: z.string().nullable().describe("Its name, if it is known or was revoked."),
    source: z.string().nullable().describe("The source to whose address it came, by name."),
    address: z.string(),
    detail: z.string().describe("Of the latest request."),
    count: z.int().describe("Requests, not events."),
    first_at: z.iso.datetime(),
    last_at: z.iso.datetime(),
  })
  .meta({ id: "Refusal" });
export type Refusal = z.output<typeof refusalSchema>;

export const inboxRowSchema = z
  .object({ id: z.string(), detail: z.string().describe("Why no worker could take it in.") })
  .meta({ id: "InboxRow" });
export type InboxRow = z.output<typeof inboxRowSchema>;
