import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import { allows, type Role } from "@/lib/base/roles";
import { requireSource } from "@/lib/config/configuration";
import { type Standing, toldSchema } from "@/lib/config/holds";
import { resolutionOf } from "@/lib/config/resolve";
import { keyIn, SOURCE_LEVELS, type Source } from "@/lib/config/sources";
import { readStoredEvent } from "@/lib/config-edit/preview";
import { prefixOf, wants } from "@/lib/events/patterns";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { viewBy } from "@/lib/history/view";
import { listRefusals, refusalSchema } from "@/lib/ingest/refusals";
import { flushTallies } from "@/lib/ingest/tallies";
import { messageFor } from "@/lib/payload/messages/message";
import { KIND_NAMES } from "@/lib/sources";
import { readStanding, toldAt } from "./coverage";
import { readWatches, watchSchema } from "./watches/read";

export const sourceSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    kind: z.enum(KIND_NAMES),
    path: z.string().nullable().describe("`/in/<key>`. Only for admins, and with `key_set`."),
    mail_port: z.int().nullable().describe("For the kind `mail`, whose address is `<key>@` any domain."),
    key_env: z.string().nullable(),
    key_set: z.boolean().describe("False while `key_env` gives no key."),
    old_path_until: z.iso.datetime().nullable().describe("After a rotation: until when the old address works."),
    secret_set: z.boolean(),
    secret_env: z.string().nullable(),
    level: z.enum(SOURCE_LEVELS).nullable().describe("Of a message of free text that states none."),
    scope: z.string(),
    enabled: z.boolean(),
    managed: z.boolean().describe("The configuration file owns it."),
    targets: z.array(z.string()).describe("The targets that ask for some of its events, by name or with `**`."),
    told: toldSchema.describe(`Whether anybody would hear of its bad news. ${toldSchema.description}`),
    warnings: z.array(z.string()).describe("What keeps its news from coming in, or from reaching anybody."),
    watch: watchSchema.nullable().describe("The watch that makes it a job."),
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
  const standing = await readStanding(ctx);
  const sources = [...standing.configuration.sources.values()].filter(({ name }) => name > cursor);
  const views = await describeSources(ctx, standing, sources.slice(0, limit + 1), role);
  return toPage(views, limit, ({ name }) => name);
}

export async function getSource(ctx: Context, role: Role, id: string): Promise<z.output<typeof sourceDetailSchema>> {
  const standing = await readStanding(ctx);
  const source = requireSource(standing.configuration, id);
  const [view] = (await describeSources(ctx, standing, [source], role)) as [SourceView];
  const eventId = (await readSourceTallies(ctx)).get(source.id)?.last_event_id;
  const event = eventId && (await readStoredEvent(ctx, eventId));
  if (!event) return { ...view, last_event: null };
  const { event_id, type, occurred_at, link = null } = event;
  const { title, body, level } = messageFor(event);
  const message = allows(role, "operator") ? { title, body, level, link } : null;
  return { ...view, last_event: { event_id, type, occurred_at, message } };
}

export async function readSourceTallies(ctx: Context): Promise<Map<string, TallyRow>> {
  await flushTallies(ctx);
  const rows = await withIsoTimes(ctx.db.sql)<TallyRow>("select * from source_tallies");
  return new Map(rows.map((row) => [row.source_id, row]));
}

async function describeSources(ctx: Context, standing: Standing, sources: Source[], role: Role): Promise<SourceView[]> {
  const [tallies, refusals] = await Promise.all([readSourceTallies(ctx), listRefusals(ctx)]);
  const watches = await readWatches(ctx, standing);
  const mailPort = ctx.settings.TIERHOOK_MAIL_PORT;
  return sources.map((source) => {
    const { id, name, kind } = source;
    const { accepted = 0, duplicates = 0, refused = 0, last_heard_at = null } = tallies.get(id) ?? {};
    const until = source.old_keys.at(-1)?.until ?? 0;
    const keyFault = source.key_env && keyIn(source.key_env).fault;
    const isMail = kind === "mail";
    const { targets, told } = hearersOf(standing, source);
    const remedy = targets[0]
      ? `Look at the min_level, the condition and the state of ${targets.join(", ")}.`
      : `Add ${name}.* to a target's events.`;
    const warnings = [
      keyFault && `It has no address. ${keyFault}`,
      isMail &&
        !mailPort &&
        "No mail is taken in yet. Set TIERHOOK_MAIL_PORT, such as to 2525, and start Tierhook again.",
      told === "no" && `Nobody would be told of its bad news. ${remedy}`,
    ];
    return viewBy(sourceSchema, {
      ...source,
      path: role === "admin" && !keyFault ? `/in/${source.key}` : null,
      mail_port: (isMail && mailPort) || null,
      key_set: !keyFault,
      key_env: source.key_env ?? null,
      old_path_until: until > Date.now() ? new Date(until).toISOString() : null,
      secret_set: source.secret !== undefined,
      secret_env: source.secret_env ?? null,
      level: source.level ?? null,
      targets,
      told,
      warnings: warnings.filter((warning) => typeof warning === "string"),
      watch: watches.find(({ job }) => job?.source_id === id) ?? null,
      last_heard_at,
      counts: { accepted, duplicates, refused },
      refusals: refusals.filter((refusal) => refusal.source === name),
    });
  });
}

function hearersOf(standing: Standing, { name, kind, scope, level }: Source): Pick<SourceView, "targets" | "told"> {
  const outcomes = [...resolutionOf(standing.configuration, scope).outcomes.values()].filter(({ dropped }) => !dropped);
  const isOwn = (pattern: string): boolean => prefixOf(pattern) === name;
  const asking = outcomes.filter(({ target }) => target.events.some(isOwn) || wants(target, `${name}.failed`, true));
  // Only a ping's types are known beforehand. Of another source, any type that a target names may be bad news.
  const named = kind === "ping" ? [] : asking.flatMap(({ target }) => target.events.filter(isOwn));
  const answers = [...new Set([`${name}.failed`, ...named])].map((type) =>
    toldAt(standing, scope, { type, level: level === "urgent" ? level : "problem" }),
  );
  return {
    targets: asking.map(({ target }) => target.name),
    told: toldSchema.options.findLast((answer) => answers.includes(answer)) ?? "no",
  };
}
