// Signing in with a password, and the session that any sign-in starts.

import { createHmac } from "node:crypto";
import type { Context } from "@/lib/base/context";
import { withinDeadline } from "@/lib/base/db/unavailable";
import type { Actor, Role } from "@/lib/base/roles";
import { type Allowance, checkPassword } from "./passwords";
import { hashToken } from "./token-lookup";
import { emailSchema } from "./users";

interface SignIn {
  email: string;
  password: string;
  /** The socket's other end: never a header, which anyone can write. */
  address: string;
  /** What an earlier sign-in left in this browser. */
  browserMark?: string;
}

/**
 * Null for a wrong email or password. A browser that has signed in before has an allowance of its own, so strangers
 * cannot use it up, also where a proxy gives everyone one address.
 */
export async function signInWithPassword(
  ctx: Context,
  { password, address, ...given }: SignIn,
): Promise<{ sessionId: string; browserMark: string } | null> {
  const email = emailSchema.safeParse(given.email).data;
  if (!email) return null;
  const user = await ctx.db.prisma.user.findUnique({ where: { email } });
  const stored = user?.passwordHash ?? null;

  // Counted by the stored hash, so that a reset password starts afresh.
  const guessed = stored ?? email;
  const browserMark = createHmac("sha256", ctx.keyring.derive("known browser")).update(email).digest("base64url");
  const allowances: Allowance[] =
    hashToken(given.browserMark ?? "") === hashToken(browserMark)
      ? [["guesser", guessed]]
      : [
          ["guesser", `${address} ${guessed}`],
          ["address", address],
          ["password", guessed],
        ];
  const right = await checkPassword(ctx, stored, password, allowances);
  const sessionId = right && user && (await startSession(ctx, user));
  if (sessionId) return { sessionId, browserMark };
  // An unknown email is left out: it may be a password typed in the wrong box.
  ctx.log.warn({ user: user?.email, address }, "a sign-in failed");
  return null;
}

export const SESSION_SECONDS = 30 * 24 * 60 * 60;

/**
 * Starts a session for a user as they were when they proved who they are. Null when they have been removed since,
 * or their password has changed.
 */
export async function startSession(
  ctx: Context,
  user: { id: number; passwordHash: string | null },
): Promise<string | null> {
  const [session] = await ctx.db.sql<{ id: string }>(
    `with expired as (delete from sessions where expires_at < now()),
     signed_in as (
       update users set last_sign_in_at = now() where id = :id and password_hash is not distinct from :hash returning id
     )
     insert into sessions (user_id, expires_at) select id, now() + make_interval(secs => :seconds) from signed_in
     returning id`,
    { id: user.id, hash: user.passwordHash, seconds: SESSION_SECONDS },
  );
  return session?.id ?? null;
}

export async function endSession(ctx: Context, sessionId: string): Promise<void> {
  await withinDeadline(ctx.db.sql("delete from sessions where id = :id", { id: sessionId }));
}

/** Read at every request, so that a removal, a new role or a new password holds at once. */
export async function actorOfSession(ctx: Context, sessionId: string): Promise<Actor | null> {
  const lookup = ctx.db.sql<{ id: number; email: string; role: Role }>(
    `select users.id, email, role from sessions join users on users.id = user_id
     where sessions.id = :id and expires_at > now()`,
    { id: sessionId },
  );
  const [user] = await withinDeadline(lookup);
  return user ? { kind: "user", id: String(user.id), name: user.email, role: user.role, sessionId } : null;
}
