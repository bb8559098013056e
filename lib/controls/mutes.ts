import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import { line } from "@/lib/base/text";
import { type Configuration, hasScope, labelOf } from "@/lib/config/configuration";
import { laneKeysByName, lanesOf } from "@/lib/config/lanes";
import { scopeSchema } from "@/lib/events/schemas";
import type { Scope } from "@/lib/events/scope";
import {
  asMutable,
  idsOf,
  MUTABLE_COLUMNS,
  type MutableRow,
  reachesPeople,
  readProblems,
  sourceNames,
} from "@/lib/health/problems/read";
import { problemViewSchema } from "@/lib/health/problems/schemas";
import { type MuteTerms, muteMatches } from "@/lib/problems/mutes";
import { currentConfiguration } from "@/lib/routing/current";

const LONGEST_SECONDS = 30 * 86_400;
/** Every message to a person is checked against each. */
const MOST_MUTES = 100;
const MATCHES_SHOWN = 5;

export const muteTermsSchema = z.strictObject({
  problem_id: line(64).min(1).optional(),
  source: line(256).min(1).optional().describe("A source's name or id."),
  scope: scopeSchema.optional(),
  target: line(256).min(1).optional().describe("A target's name, at any level."),
  text: line(200)
    .trim()
    .min(1)
    .optional()
    .describe("A whole word or phrase of the title, or of the name of the source, watch or pair, in any letter case."),
});
type GivenTerms = z.output<typeof muteTermsSchema>;

export const newMuteSchema = muteTermsSchema
  .extend({ seconds: z.int().min(1, "Use at least 1 second.").max(LONGEST_SECONDS, "A mute lasts 30 days at most.") })
  .describe("`seconds`, and at least one more member. All that are given must match.");

const term = z.string().nullable();
export const muteSchema = z
  .object({
    id: z.string(),
    created_at: z.iso.datetime(),
    created_by: z.string(),
    until: z.iso.datetime(),
    problem_id: term,
    source: term,
    scope: term,
    target: term,
    text: term.describe("Null for viewers."),
    covers: z.string().describe("What it silences, in words."),
  })
  .meta({ id: "Mute" });
export type MuteView = z.output<typeof muteSchema>;

export const muteMatchesSchema = z.object({
  count: z.int().describe("The open problems that it would silence."),
  items: z.array(problemViewSchema).describe("The worst few of them."),
});

type Row = Required<MuteTerms> & Pick<MuteView, "created_at" | "created_by" | "until"> & { id: number };

function toView({ id, problem_id, source_id, ...row }: Row, configuration: Configuration, reads: boolean): MuteView {
  const source = source_id && (sourceNames(configuration).get(source_id) ?? "a deleted source");
  const parts = [
    problem_id ? `problem ${problem_id}` : "everything",
    row.text && `that names ${reads ? `“${row.text}”` : "a certain text"}`,
    source && `from ${source}`,
    row.scope && row.scope !== "global" && `of ${labelOf(configuration, row.scope as Scope)}`,
    row.target && `to ${row.target}`,
  ];
  return {
    id: String(id),
    ...row,
    problem_id: problem_id === null ? null : String(problem_id),
    source,
    text: reads ? row.text : null,
    covers: parts.filter(Boolean).join(" "),
  };
}

/** Those that last now, newest first. */
export async function listMutes(ctx: Context, { role }: Actor): Promise<MuteView[]> {
  const configuration = await currentConfiguration(ctx);
  const rows = await withIsoTimes(ctx.db.sql)<Row>("select * from mutes where until > now() order by id desc");
  return rows.map((row) => toView(row, configuration, allows(role, "operator")));
}

/** A mute that names nothing real is refused: whoever made it would count on a silence that does not come. */
async function checkTerms(sql: Sql, configuration: Configuration, given: GivenTerms): Promise<MuteTerms> {
  const { problem_id, source, scope, target, text } = given;
  const refuse = (path: string, message: string): never => {
    throw invalid([{ path, message }]);
  };
  if (!(problem_id || source || scope || target || text)) {
    refuse("", "Say what to mute, with text, source, scope, target or problem_id. The scope global is everything.");
  }
  const isOpen = "select from problems where id = :id and closed_at is null";
  if (problem_id && (await sql(isOpen, { id: rowId(problem_id) })).length === 0) {
    refuse("problem_id", "No open problem has this id.");
  }
  const source_id = source && (configuration.sources.get(source)?.id ?? source);
  if (source_id && !sourceNames(configuration).has(source_id)) refuse("source", "There is no such source.");
  if (scope && !hasScope(configuration, scope)) refuse("scope", "There is no such account or pair.");
  if (target) {
    const keys = laneKeysByName(configuration).get(target) ?? refuse("target", "There is no such target.");
    const lanes = keys.flatMap((key) => lanesOf(configuration).get(key) ?? []);
    if (!lanes.some(reachesPeople)) {
      refuse("target", "Only a target for people can be muted. Pause this one instead.");
    }
  }
  return { problem_id: problem_id ? rowId(problem_id) : null, source_id, scope, target, text };
}

const CANDIDATES = `
  select ${MUTABLE_COLUMNS} from problems
  where closed_at is null and (:problem_id::bigint is null or id = :problem_id)
    and (:target::text is null or audience && array(select id from lanes where name = :target))
  order by level desc, opened_at desc`;

export async function matchesOfMute(
  ctx: Context,
  actor: Actor,
  given: GivenTerms,
): Promise<z.output<typeof muteMatchesSchema>> {
  const { sql } = ctx.db;
  const configuration = await currentConfiguration(ctx);
  const terms = await checkTerms(sql, configuration, given);
  const open = await sql<MutableRow>(CANDIDATES, terms);
  const matches = open.filter((row) => muteMatches(terms, asMutable(row), configuration, given.target));
  return { count: matches.length, items: await readProblems(ctx, actor, idsOf(matches.slice(0, MATCHES_SHOWN))) };
}

const CREATE = `
  insert into mutes (created_by, until, problem_id, source_id, scope, target, text)
  select :by, now() + :seconds::int * interval '1 second', :problem_id::bigint, :source_id, :scope, :target, :text
  where (select count(*) from mutes where until > now()) < ${MOST_MUTES} returning *`;

export async function createMute(ctx: Context, actor: Actor, given: z.output<typeof newMuteSchema>): Promise<MuteView> {
  const configuration = await currentConfiguration(ctx);
  return ctx.db.transaction(async (tx) => {
    const values = { ...(await checkTerms(tx.sql, configuration, given)), by: actor.name, seconds: given.seconds };
    const [row] = await withIsoTimes(tx.sql)<Row>(CREATE, values);
    if (!row) throw new TierhookError("conflict", `There are ${MOST_MUTES} mutes already. Lift one first.`);
    const { covers, until } = toView(row, configuration, false);
    await recordAudit(tx, actor, { action: "mute.create", subject: `mute:${row.id}`, after: { covers, until } });
    return toView(row, configuration, true);
  });
}

const LIFT = "update mutes set until = now() where id = :id and until > now() returning *";

export async function liftMute(ctx: Context, actor: Actor, id: string): Promise<void> {
  const configuration = await currentConfiguration(ctx);
  await ctx.db.transaction(async (tx) => {
    const [row] = await tx.sql<Row>(LIFT, { id: rowId(id) });
    if (!row) throw notFound(`mute ${id}. It may have ended`);
    const { covers } = toView(row, configuration, false);
    await recordAudit(tx, actor, { action: "mute.lift", subject: `mute:${id}`, before: { covers } });
  });
}
