import { hash } from "node:crypto";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { notFound, TierhookError } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import { type Actor, systemActor } from "@/lib/base/roles";

interface Locked {
  id: number;
  level: string;
  event: string;
  own: boolean;
  open: boolean;
}

const LOCK = `
  select id, level, event, own, closed_at is null as open from problems
  where id = any(:ids::bigint[]) order by key for update`;

async function lockOpen(tx: Db, id: string): Promise<Locked> {
  const [problem] = await tx.sql<Locked>(LOCK, { ids: [rowId(id)] });
  if (!problem) throw notFound(`problem ${id}`);
  if (!problem.open) throw new TierhookError("conflict", `Problem ${id} is closed already.`);
  return problem;
}

/** The entry has none of the event's words, which a viewer may not read. */
function audit(tx: Db, actor: Actor, action: string, { id, event, level }: Locked): Promise<void> {
  return recordAudit(tx, actor, { action, subject: `problem:${id}`, after: { event, level } });
}

/** An acknowledgement holds further reports for a day. A second press within that day changes nothing. */
const ACKNOWLEDGE = `
  update problems set acknowledged_at = now()
  where id = :id and (acknowledged_at > now() - interval '1 day') is not true returning id`;

async function acknowledge(tx: Db, actor: Actor, problem: Locked): Promise<void> {
  const changed = await tx.sql(ACKNOWLEDGE, { id: problem.id });
  if (changed.length > 0) await audit(tx, actor, "problem.acknowledge", problem);
}

export function acknowledgeProblem(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => acknowledge(tx, actor, await lockOpen(tx, id)));
}

/** People may now believe it over, so `unsure` makes its next report news to them and no repeat. */
const CLOSE = `
  with closed as (update problems set closed_at = now(), closed_by = 'operator' where id = :id)
  update tellings set unsure = true where problem_id = :id and open`;

export function closeProblem(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => {
    const problem = await lockOpen(tx, id);
    if (problem.own) {
      throw new TierhookError(
        "conflict",
        "This is one of Tierhook's own problems, which closes when its cause is gone. You can acknowledge or mute it.",
      );
    }
    await tx.sql(CLOSE, { id: problem.id });
    await audit(tx, actor, "problem.close", problem);
  });
}

/** The Acknowledge link of one message. */
export interface SentLink {
  title: string;
  target_key: string;
  /** By id, the level that the message told. */
  problems: Record<string, string>;
}

/** A link dies with its target, which may have been removed because others could read it. */
const FIND_LINK = `
  select title, target_key, problems from ack_links join lanes on id = lane_id
  where token_hash = :hash and expires_at > now() and removed_at is null`;

export async function findLink(ctx: Context, token: string): Promise<SentLink | undefined> {
  return (await ctx.db.sql<SentLink>(FIND_LINK, { hash: hash("sha256", token, "base64url") }))[0];
}

/** `worse`: one of its problems has become urgent since the message, and stays unacknowledged. */
export function acknowledgeByLink(ctx: Context, link: SentLink): Promise<"acknowledged" | "over" | "worse"> {
  return ctx.db.transaction(async (tx) => {
    const locked = await tx.sql<Locked>(LOCK, { ids: Object.keys(link.problems).map(Number) });
    const open = locked.filter((problem) => problem.open);
    const asTold = open.filter(({ id, level }) => level !== "urgent" || link.problems[id] === "urgent");
    for (const problem of asTold) await acknowledge(tx, systemActor(`link sent to ${link.target_key}`), problem);
    if (asTold.length < open.length) return "worse";
    return open.length > 0 ? "acknowledged" : "over";
  });
}
