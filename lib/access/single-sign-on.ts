// Signing in through an OIDC provider, and the requests that wait for an admin to link a user to an identity there.
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import type { SignInRequest as RequestRow, User } from "@/lib/base/db/generated/client";
import { notFound } from "@/lib/base/errors";
import { listNewest, type Page, type PageQuery, rowId } from "@/lib/base/paging";
import { type Actor, systemActor } from "@/lib/base/roles";
import { startSession } from "./sign-in";
import { changeUsers, emailSchema } from "./users";

const LIFE_MS = 7 * 24 * 60 * 60 * 1000;
const MOST_PER_USER = 5;

/** Who someone is at an OIDC provider. */
interface Identity {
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

export interface Claims {
  iss: string;
  sub: string;
  email?: unknown;
  email_verified?: unknown;
}

/** What the log says of each refusal. */
const CAUSES = {
  NoEmail: "the provider sent no email address",
  NotListed: "no user has this email",
  NeedsApproval: "an admin must approve it: see `tierhook user requests`",
};

interface RefusedSignIn {
  refusal: keyof typeof CAUSES;
  /** The id of the request that waits for an admin. */
  request?: string;
}

/** For someone whom the OIDC provider vouches for. It makes no users: an admin must have listed the email. */
export async function signInWithOidc(ctx: Context, claims: Claims): Promise<{ sessionId: string } | RefusedSignIn> {
  const identity = { issuer: claims.iss, subject: claims.sub };
  // Checked before it is put in lower case, which turns the Kelvin sign into a k.
  const isAscii = typeof claims.email === "string" && /^[ -~]+$/.test(claims.email);
  const email = isAscii ? emailSchema.safeParse(claims.email).data : undefined;
  // Amazon Cognito sends the claim as text.
  const verified = claims.email_verified === true || claims.email_verified === "true";

  const found = await changeUsers(ctx, (tx) => recognise(tx, identity, email, verified));
  const sessionId = "id" in found && (await startSession(ctx, found));
  if (sessionId) return { sessionId };
  const refused: RefusedSignIn = "id" in found ? { refusal: "NotListed" } : found;
  ctx.log.warn({ ...identity, email, cause: CAUSES[refused.refusal] }, "a single sign-on was refused");
  return refused;
}

/** The email only finds a user the first time. After that the provider's own name for them does. */
async function recognise(
  tx: Db,
  identity: Identity,
  email: string | undefined,
  verified: boolean,
): Promise<User | RefusedSignIn> {
  const where = { oidcIssuer: identity.issuer, oidcSubject: identity.subject };
  const linked = await tx.prisma.user.findFirst({ where });
  if (linked) return linked;
  if (!email) return { refusal: "NoEmail" };
  const user = await tx.prisma.user.findUnique({ where: { email } });
  if (!user) return { refusal: "NotListed" };
  if (verified && !user.oidcSubject) return linkIdentity(tx, systemActor("single sign-on"), user, identity);
  return { refusal: "NeedsApproval", request: await askForApproval(tx, user, identity, verified) };
}

const oldestKept = (): Date => new Date(Date.now() - LIFE_MS);

export function listSignInRequests(ctx: Context, query: PageQuery): Promise<Page<SignInRequest>> {
  const select = `
    select request.id, email, role, issuer, subject, email_verified, oidc_subject is not null as replaces, asked_at
    from sign_in_requests request join users on users.id = user_id where asked_at > :oldest`;
  return listNewest(ctx.db.sql, select, query, { oldest: oldestKept() });
}

/** Gives the request's id, which stays the same when the person tries again. */
async function askForApproval(tx: Db, user: User, { issuer, subject }: Identity, verified: boolean): Promise<string> {
  const [request] = await tx.sql(
    `insert into sign_in_requests (user_id, issuer, subject, email_verified, asked_at)
     values (:user, :issuer, :subject, :verified, :now)
     on conflict (user_id, issuer, subject) do update set email_verified = :verified, asked_at = :now returning id`,
    { user: user.id, issuer, subject, verified, now: new Date() },
  );
  await tx.sql(
    `delete from sign_in_requests
     where id in (select id from sign_in_requests where user_id = :user order by asked_at desc offset :most)`,
    { user: user.id, most: MOST_PER_USER },
  );
  return String(request?.id);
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
async function linkIdentity(tx: Db, actor: Actor, user: User, identity: Identity | null): Promise<User> {
  const before = user.oidcSubject ? { issuer: user.oidcIssuer, subject: user.oidcSubject } : null;
  if (before) await tx.prisma.session.deleteMany({ where: { userId: user.id, id: { not: actor.sessionId } } });
  if (identity) await tx.prisma.signInRequest.deleteMany({ where: { OR: [{ userId: user.id }, identity] } });
  const action = identity ? "user.link" : "user.unlink";
  await recordAudit(tx, actor, { action, subject: user.email, before, after: identity });
  const data = { oidcIssuer: identity?.issuer ?? null, oidcSubject: identity?.subject ?? null };
  return tx.prisma.user.update({ where: { id: user.id }, data });
}

async function findRequest(tx: Db, id: string): Promise<RequestRow & { user: User }> {
  const where = { id: rowId(id), askedAt: { gt: oldestKept() } };
  const request = await tx.prisma.signInRequest.findFirst({ where, include: { user: true } });
  if (!request) throw notFound("such sign-in request");
  return request;
}
