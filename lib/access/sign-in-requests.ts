import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import type { SignInRequest as RequestRow, User } from "@/lib/base/db/generated/client";
import { notFound } from "@/lib/base/errors";
import { newestFirst, type Page, type PageQuery, rowId, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { changeUsers } from "./users";

const LIFE_MS = 7 * 24 * 60 * 60 * 1000;
const MOST_PER_USER = 5;

/** Who someone is at an OIDC provider. */
export interface Identity {
  issuer: string;
  subject: string;
}

export const signInRequestSchema = z
  .object({
    id: z.string().describe("The number that the sign-in page showed the person. Ask them for it."),
    email: z.string().describe("The user whom they would sign in as."),
    role: z.string(),
    issuer: z.string(),
    subject: z.string().describe("The provider's id for the person."),
    email_verified: z.boolean(),
    replaces: z.boolean().describe("Whether the user is linked to another identity, which approving unlinks."),
    asked_at: z.iso.datetime(),
  })
  .meta({ id: "SignInRequest" });
export type SignInRequest = z.output<typeof signInRequestSchema>;

const recent = (): { gt: Date } => ({ gt: new Date(Date.now() - LIFE_MS) });

export async function listSignInRequests(ctx: Context, query: PageQuery): Promise<Page<SignInRequest>> {
  const page = newestFirst(query);
  const where = { ...page.where, askedAt: recent() };
  const rows = await ctx.db.prisma.signInRequest.findMany({ ...page, where, include: { user: true } });
  const requests = rows.map(({ id, user, issuer, subject, emailVerified, askedAt }) => ({
    id: String(id),
    email: user.email,
    role: user.role,
    issuer,
    subject,
    email_verified: emailVerified,
    replaces: user.oidcSubject !== null,
    asked_at: askedAt.toISOString(),
  }));
  return toPage(requests, query.limit, ({ id }) => id);
}

/** Gives the request's id, which stays the same when the person tries again. */
export async function askForApproval(tx: Db, user: User, identity: Identity, emailVerified: boolean): Promise<string> {
  const { signInRequest } = tx.prisma;
  const key = { userId: user.id, ...identity };
  const update = { emailVerified, askedAt: new Date() };
  const { id } = await signInRequest.upsert({
    where: { userId_issuer_subject: key },
    create: { ...key, ...update },
    update,
  });
  const surplus = await signInRequest.findMany({
    where: { userId: user.id },
    orderBy: { askedAt: "desc" },
    skip: MOST_PER_USER,
  });
  await signInRequest.deleteMany({ where: { id: { in: surplus.map((request) => request.id) } } });
  return String(id);
}

export function approveSignIn(ctx: Context, actor: Actor, id: string): Promise<void> {
  return changeUsers(ctx, async (tx) => {
    const { user, issuer, subject } = await findRequest(tx, id);
    await linkIdentity(tx, actor, user, { issuer, subject });
  });
}

export function declineSignIn(ctx: Context, actor: Actor, id: string): Promise<void> {
  return changeUsers(ctx, async (tx) => {
    const { user, issuer, subject } = await findRequest(tx, id);
    await tx.prisma.signInRequest.delete({ where: { id: rowId(id) } });
    await recordAudit(tx, actor, { action: "user.decline_sign_in", subject: user.email, before: { issuer, subject } });
  });
}

export function unlinkUser(ctx: Context, actor: Actor, id: string): Promise<void> {
  return changeUsers(ctx, async (tx) => {
    const user = await tx.prisma.user.findUnique({ where: { id: rowId(id) } });
    if (!user?.oidcSubject) throw notFound("such user who is linked to single sign-on");
    await linkIdentity(tx, actor, user, null);
  });
}

/** Says who at the provider this user is, or that nobody is. Whoever it was before is signed out. */
export async function linkIdentity(tx: Db, actor: Actor, user: User, identity: Identity | null): Promise<User> {
  const before = user.oidcSubject ? { issuer: user.oidcIssuer, subject: user.oidcSubject } : null;
  if (before) await tx.prisma.session.deleteMany({ where: { userId: user.id, id: { not: actor.sessionId } } });
  if (identity) await tx.prisma.signInRequest.deleteMany({ where: { OR: [{ userId: user.id }, identity] } });
  const action = identity ? "user.link" : "user.unlink";
  await recordAudit(tx, actor, { action, subject: user.email, before, after: identity });
  const data = { oidcIssuer: identity?.issuer ?? null, oidcSubject: identity?.subject ?? null };
  return tx.prisma.user.update({ where: { id: user.id }, data });
}

async function findRequest(tx: Db, id: string): Promise<RequestRow & { user: User }> {
  const where = { id: rowId(id), askedAt: recent() };
  const request = await tx.prisma.signInRequest.findFirst({ where, include: { user: true } });
  if (!request) throw notFound("such sign-in request");
  return request;
}
