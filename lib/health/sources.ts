import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import { allows, type Role } from "@/lib/base/roles";
import { type Configuration, requireSource } from "@/lib/config/configuration";
import { resolutionOf } from "@/lib/config/resolve";
import { SOURCE_LEVELS, type Source } from "@/lib/config/sources";
import { readStoredEvent } from "@/lib/config-edit/preview/stored-event";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { listRefusals } from "@/lib/ingest/refusals/list";
import { refusalSchema } from "@/lib/ingest/refusals/schemas";
import { flushTallies } from "@/lib/ingest/sources/tallies";
import { messageFor } from "@/lib/payload/messages/message";
import { currentConfiguration } from "@/lib/routing/current";
import { KIND_NAMES } from "@/lib/sources";

export const sourceSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    kind: z.enum(KIND_NAMES),
    path: z.string().nullable().describe("`/in/<key>`. Only for admins."),
    old_path_until: z.iso.datetime().nullable().describe("After a rotation: until when the old address works."),
    secret_set: z.boolean(),
    secret_env: z.string().nullable(),
    level: z.enum(SOURCE_LEVELS).nullable().describe("Of a message of free text that states none."),
    scope: z.string(),
    enabled: z.boolean(),
    managed: z.boolean().describe("The configuration file owns it."),
    targets: z.array(z.string()).describe("The targets that ask for some of its events, by name."),
    last_heard_at: z.iso.datetime().nullable().describe("Of the last request that was taken."),
    counts: z
      .object({ accepted: z.int(), duplicates: z.int(), refused: z.int().describe("Requests, not events.") })
      .describe("Since it was made."),
    refusals: z.array(refusalSchema).describe("Of the last 7 days, the latest first."),
  })
  .meta({ id: "Source" });
type SourceView = z.output<typeof sourceSchema>;

const messageSchema = z.object({
  title: z.string(),
  body: z.string(),
  level: z.enum(EVENT_LEVELS),
  link: z.string().nullable(),
});

export const sourceDetailSchema = sourceSchema
  .extend({
    last_event: z
      .object({
        event_id: z.string(),
        type: z.string(),
        occurred_at: z.iso.datetime(),
        message: messageSchema.nullable().describe("What a person would read. Only for operators and admins."),
      })
      .nullable()
      .describe("Its newest event, while that is kept."),
  })
  .meta({ id: "SourceDetail" });

type TallyRow = SourceView["counts"] & {
  source_id: string;
  last_heard_at: string | null;
  last_event_id: string | null;
};

/** By name. */
export async function listSources(
  ctx: Context,
  role: Role,
  { limit, cursor = "" }: PageQuery,
): Promise<Page<SourceView>> {
  const configuration = await currentConfiguration(ctx);
  const sources = [...configuration.sources.values()].filter(({ name }) => name > cursor).slice(0, limit + 1);
  const [tallies, refusals] = await Promise.all([readTallies(ctx), listRefusals(ctx)]);
  const views = sources.map((source) => viewOf(configuration, source, role, tallies.get(source.id), refusals));
  return toPage(views, limit, ({ name }) => name);
}

export async function getSource(ctx: Context, role: Role, id: string): Promise<z.output<typeof sourceDetailSchema>> {
  const configuration = await currentConfiguration(ctx);
  const source = requireSource(configuration, id);
  const tally = (await readTallies(ctx)).get(source.id);
  const view = viewOf(configuration, source, role, tally, await listRefusals(ctx));
  const event = tally?.last_event_id && (await readStoredEvent(ctx, tally.last_event_id));
  if (!event) return { ...view, last_event: null };
  const { event_id, type, occurred_at, link = null } = event;
  const { title, body, level } = messageFor(event);
  const message = allows(role, "operator") ? { title, body, level, link } : null;
  return { ...view, last_event: { event_id, type, occurred_at, message } };
}

export async function readTallies(ctx: Context): Promise<Map<string, TallyRow>> {
  await flushTallies(ctx);
  const rows = await withIsoTimes(ctx.db.sql)<TallyRow>("select * from source_tallies");
  return new Map(rows.map((row) => [row.source_id, row]));
}

function viewOf(
  configuration: Configuration,
  source: Source,
  role: Role,
  tally: Partial<TallyRow> = {},
  refusals: SourceView["refusals"] = [],
): SourceView {
  const { id, name, kind, scope, enabled, managed } = source;
  const { accepted = 0, duplicates = 0, refused = 0, last_heard_at = null } = tally;
  const until = source.old_keys.at(-1)?.until ?? 0;
  const asking = [...resolutionOf(configuration, scope).outcomes.values()].filter(
    ({ dropped, target }) => !dropped && target.events.some((pattern) => pattern.startsWith(`${name}.`)),
  );
  return {
    id,
    name,
    kind,
    path: role === "admin" ? `/in/${source.key}` : null,
    old_path_until: until > Date.now() ? new Date(until).toISOString() : null,
    secret_set: source.secret !== undefined,
    secret_env: source.secret_env ?? null,
    level: source.level ?? null,
    scope,
    enabled,
    managed,
    targets: asking.map(({ target }) => target.name),
    last_heard_at,
    counts: { accepted, duplicates, refused },
    refusals: refusals.filter((refusal) => refusal.source === name),
  };
}
