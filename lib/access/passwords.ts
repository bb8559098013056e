import { createHmac } from "node:crypto";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, TierhookError } from "@/lib/base/errors";

const WINDOW_SECONDS = 300;

/** Failures allowed in one window. */
const LIMITS = {
  /** One source guessing at one password. */
  guesser: 5,
  /** One address guessing at anyone's. */
  address: 30,
  /** Every address together guessing at one password. */
  password: 30,
};

export type Allowance = [limit: keyof typeof LIMITS, key: string];

export const passwordSchema = z
  .string()
  .min(8, "Use at least 8 characters.")
  .max(1024, "Use at most 1,024 characters.")
  .meta({ format: "password" });

/** Left to Node to find. The pages' build would reach this native package by a symbolic link, which `npm pack` drops. */
const argon2 = (): Promise<typeof import("@node-rs/argon2")> => import(/* webpackIgnore: true */ "@node-rs/argon2");

/** argon2id with the library's costs: 19 MiB, two passes. Normalised, because keyboards differ in how they write é. */
export async function hashPassword(password: string): Promise<string> {
  return (await argon2()).hash(password.normalize());
}

/** A browser that was left signed in must not be enough to take the account over. */
export async function requireCurrentPassword(ctx: Context, stored: string | null, given?: string): Promise<void> {
  if (!stored) return;
  if (!given) throw invalid([{ path: "current_password", message: "Needed to change your own password." }]);
  if (!(await checkPassword(ctx, stored, given, [["guesser", stored]]))) {
    throw invalid([{ path: "current_password", message: "This is not your current password." }]);
  }
}

/**
 * Says whether a password is right, unless an allowance is used up. A guess is counted before the check, so that
 * guesses made at once cannot pass the limit, and given back unless the password was wrong. So a row stays only for a
 * password that was hashed, and each guess deletes the rows of earlier windows: the table holds five minutes' worth.
 */
export async function checkPassword(
  ctx: Context,
  stored: string | null,
  given: string,
  allowances: Allowance[],
): Promise<boolean> {
  const counted: string[] = [];
  let wrong = false;
  try {
    for (const allowance of allowances) counted.push(await count(ctx, allowance));
    const { verify } = await argon2();
    // As slow without a stored hash as with one, so the time does not tell who has an account.
    if (!stored) await hashPassword(given);
    wrong = !stored || !(await verify(stored, given.normalize()));
    return !wrong;
  } finally {
    for (const key of wrong ? [] : counted) {
      await ctx.db.sql("update failed_sign_ins set count = count - 1 where key = :key", { key });
    }
    await ctx.db.sql(
      `delete from failed_sign_ins where key = any(array(
         select key from failed_sign_ins where count <= 0 or expires_at <= now() for update skip locked))`,
    );
  }
}

/** Gives the key of the row that holds the guess. */
async function count({ db, keyring }: Context, [limit, counted]: Allowance): Promise<string> {
  const key = createHmac("sha256", keyring.derive("failed sign-ins")).update(`${limit} ${counted}`).digest("base64url");
  const [allowed] = await db.sql(
    `insert into failed_sign_ins as old (key, count, expires_at) values (:key, 1, now() + make_interval(secs => :seconds))
     on conflict (key) do update set
       count = case when old.expires_at > now() then old.count + 1 else 1 end,
       expires_at = case when old.expires_at > now() then old.expires_at else excluded.expires_at end
     where old.count < :most or old.expires_at <= now()
     returning 1`,
    { key, seconds: WINDOW_SECONDS, most: LIMITS[limit] },
  );
  if (allowed) return key;
  const [wait] = await db.sql<{ seconds: number }>(
    "select ceil(extract(epoch from expires_at - now()))::int as seconds from failed_sign_ins where key = :key",
    { key },
  );
  throw new TierhookError("too_many_requests", "Too many wrong passwords. Try again in a few minutes.", {
    retry_after_seconds: Math.max(wait?.seconds ?? 1, 1),
  });
}
