import type { Db } from "./db/database";
import type { Actor } from "./roles";

interface Audited {
  /** `noun.verb`, such as `target.pause`. */
  action: string;
  /** What it was done to: a scope, a target key, an email. */
  subject: string;
  /** As a viewer may see them: no secret, no URL beyond its origin, no header value. */
  before?: object | null;
  after?: object | null;
}

/** Call it in the transaction that makes the change. */
export async function recordAudit(tx: Db, actor: Actor, { action, subject, before, after }: Audited): Promise<void> {
  const sides = { before: before ?? undefined, after: after ?? undefined };
  await tx.prisma.auditEntry.create({ data: { actor: actor.name, actorKind: actor.kind, action, subject, ...sides } });
}
