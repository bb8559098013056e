import { createHmac } from "node:crypto";
import type { Context } from "@/lib/base/context";
import { type Allowance, checkPassword } from "./passwords";
import { startSession } from "./sessions";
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
