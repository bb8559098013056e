import type { Db } from "./db/database";
import type { Actor } from "./roles";

export interface Change {
  /** `noun.verb`, such as `target.pause`. */
  action: string;
  /** What it was done to: a scope, a target key, an email. */
  subject: string;
  /** As a viewer may see them: no secret, no URL beyond its origin, no header value. */
  before?: object | null;
  after?: object | null;
}

/** Call it in the transaction that makes the change. */
export async function recordAudit(tx: Db, actor: Actor, { action, subject, before, after }: Change): Promise<void> {
  await tx.prisma.auditEntry.create({
    data: {
      actor: actor.name,
      actorKind: actor.kind,
      action,
      subject,
      before: before ?? undefined,
      after: after ?? undefined,
    },
  });
}
