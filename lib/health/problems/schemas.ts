import { z } from "zod";
import { filterText, pageQuery } from "@/lib/base/paging";
import { HOLD_REASONS } from "@/lib/events/delivery";
import { headlineSchema } from "@/lib/history/events/headlines";

const time = z.iso.datetime();
const words = z.string().nullable().describe("Of the latest report. Null for viewers.");
const state = z.enum(["open", "closed"]);

const waitSchema = z.object({
  target: z.string(),
  reason: z.enum([...HOLD_REASONS, "paused", "failing", "queued"]),
  until: time.nullable().describe("When a held message is due."),
});
export type ProblemWait = z.output<typeof waitSchema>;

export const problemViewSchema = z
  .object({
    id: z.string(),
    state,
    level: z.enum(["problem", "urgent"]),
    event: z.string().describe("The type of the latest report."),
    sender: z.string().describe("The source's name, or else the first word of the type."),
    source: z.string().nullable().describe("The source's name."),
    scope: z.string(),
    about: z.string().nullable().describe("The name of its target, watch, source, pair or account."),
    target_id: z.string().nullable().describe("The target that it is about."),
    own: z.boolean().describe("Tierhook's own: only its recovery closes it."),
    one_off: z.boolean().describe("No event closes it."),
    title: words,
    message: words,
    link: words,
    opened_at: time,
    last_at: time,
    closed_at: time.nullable(),
    closed_by: z.enum(["event", "operator", "lapse", "removal"]).nullable(),
    count: z.int().describe("Its reports."),
    acknowledged_at: time.nullable(),
    muted_until: time.nullable().describe("While it is muted at every target."),
    told: z.array(z.string()).describe("The targets whose message about it arrived."),
    waiting: z.array(waitSchema).describe("The targets for people that have a message about it still to send."),
  })
  .meta({ id: "ProblemRecord", description: "Something that is broken, or was." });
export type ProblemView = z.output<typeof problemViewSchema>;

export const problemQuery = pageQuery.extend({
  state: state.default("open"),
  sender: filterText.optional().describe("Only those of this `sender`."),
});
export type ProblemQuery = z.output<typeof problemQuery>;

export const problemEventSchema = z.object({
  event_id: z.string(),
  event: z.string(),
  headline: headlineSchema.nullable(),
  received_at: time,
  stale: z.boolean().describe("It occurred before news that had come already, and changed nothing."),
});
export type ProblemEvent = z.output<typeof problemEventSchema>;

export const problemCountsSchema = z.object({
  open: z.int(),
  urgent: z.int(),
  unacknowledged: z.int(),
  noticed: z.int().describe("Those that Tierhook noticed itself, such as a target that is down or a missed watch."),
});
export type ProblemCounts = z.output<typeof problemCountsSchema>;

const gistSchema = z.object({
  count: z.int(),
  items: z
    .array(problemViewSchema.extend({ others: z.int().describe("How many more of its sender it stands for.") }))
    .describe("Worst first: all of a few, or of many each sender's worst."),
});
export type Gist = z.output<typeof gistSchema>;

export const overviewSchema = z
  .object({
    for_people: gistSchema.describe("Tierhook's own, and those that a person was or will be told of."),
    untold: gistSchema.describe("Those that went to no target for people."),
    noticed: z.array(z.string()).describe("The types of Tierhook's own events that have a problem open."),
  })
  .meta({ id: "ProblemOverview" });
export type ProblemOverview = z.output<typeof overviewSchema>;
