import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import type { User } from "@/lib/base/db/generated/client";
import { systemActor } from "@/lib/base/roles";
import { startSession } from "./sessions";
import { askForApproval, type Identity, linkIdentity } from "./sign-in-requests";
import { changeUsers, emailSchema } from "./users";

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
