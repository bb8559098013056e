import { createHash } from "node:crypto";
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

function lock({ sql }: Db, ids: number[]): Promise<Locked[]> {
  return sql(
    `select id, level, event, own, closed_at is null as open from problems
     where id = any($1::bigint[]) order by key for update`,
    [ids],
  );
}

async function lockOpen(tx: Db, id: string): Promise<Locked> {
  const [problem] = await lock(tx, [rowId(id)]);
  if (!problem) throw notFound(`problem ${id}`);
  if (!problem.open) throw new TierhookError("conflict", `Problem ${id} is closed already.`);
  return problem;
}

/** The entry has none of the event's words, which a viewer may not read. */
function audit(tx: Db, actor: Actor, action: string, { id, event, level }: Locked): Promise<void> {
  return recordAudit(tx, actor, { action, subject: `problem:${id}`, after: { event, level } });
}

/** An acknowledgement holds further reports for a day. A second press within that day changes nothing. */
async function acknowledge(tx: Db, actor: Actor, problem: Locked): Promise<void> {
  const changed = await tx.sql(
    `update problems set acknowledged_at = now()
     where id = $1 and (acknowledged_at > now() - interval '1 day') is not true returning id`,
    [problem.id],
  );
  if (changed.length > 0) await audit(tx, actor, "problem.acknowledge", problem);
}

export function acknowledgeProblem(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => acknowledge(tx, actor, await lockOpen(tx, id)));
}

export function closeProblem(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => {
    const problem = await lockOpen(tx, id);
    if (problem.own) {
      throw new TierhookError(
        "conflict",
        "This is one of Tierhook's own problems, which closes when its cause is gone. You can acknowledge or mute it.",
      );
    }
    await tx.sql("update problems set closed_at = now(), closed_by = 'operator' where id = $1", [problem.id]);
    // People may now believe it over, so its next report is news to them and no repeat.
    await tx.sql("update tellings set unsure = true where problem_id = $1 and open", [problem.id]);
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
export async function findLink(ctx: Context, token: string): Promise<SentLink | undefined> {
  const [link] = await ctx.db.sql<SentLink>(
    `select title, target_key, problems from ack_links join lanes on id = lane_id
     where token_hash = $1 and expires_at > now() and removed_at is null`,
    [createHash("sha256").update(token).digest("base64url")],
  );
  return link;
}

/** `worse`: one of its problems has become urgent since the message, and stays unacknowledged. */
export function acknowledgeByLink(ctx: Context, link: SentLink): Promise<"acknowledged" | "over" | "worse"> {
  return ctx.db.transaction(async (tx) => {
    const open = (await lock(tx, Object.keys(link.problems).map(Number))).filter((problem) => problem.open);
    const asTold = open.filter(({ id, level }) => level !== "urgent" || link.problems[id] === "urgent");
    for (const problem of asTold) await acknowledge(tx, systemActor(`link sent to ${link.target_key}`), problem);
    if (asTold.length < open.length) return "worse";
    return open.length > 0 ? "acknowledged" : "over";
  });
}
