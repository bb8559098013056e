import { RateLimiterMemory } from "rate-limiter-flexible";
import { type Context, perContext } from "@/lib/context";
import { TierhookError } from "@/lib/errors";

/** Failures allowed in so many seconds. */
const LIMITS = {
  /** One source guessing at one password. */
  guesser: { points: 5, duration: 300 },
  /** One address guessing at anyone's. */
  address: { points: 30, duration: 300 },
  /** Every address together guessing at one password. */
  password: { points: 30, duration: 300 },
};

export type Allowance = [limit: keyof typeof LIMITS, key: string];

const limitersOf = perContext(() => ({
  guesser: new RateLimiterMemory(LIMITS.guesser),
  address: new RateLimiterMemory(LIMITS.address),
  password: new RateLimiterMemory(LIMITS.password),
}));

/**
 * Runs a check of a password unless an allowance is used up. The try is counted before the check, so that tries
 * made at once cannot pass the limit, and given back unless the password was wrong.
 */
export async function throttled(
  ctx: Context,
  allowances: Allowance[],
  check: () => Promise<boolean>,
): Promise<boolean> {
  const limiters = limitersOf(ctx);
  const counted: Allowance[] = [];
  let wrong = false;
  try {
    for (const [limit, key] of allowances) {
      const { consumedPoints, msBeforeNext } = await limiters[limit].penalty(key);
      counted.push([limit, key]);
      if (consumedPoints > LIMITS[limit].points) {
        throw new TierhookError("too_many_requests", "Too many wrong passwords. Try again in a few minutes.", {
          retry_after_seconds: Math.ceil(msBeforeNext / 1000),
        });
      }
    }
    wrong = !(await check());
    return !wrong;
  } finally {
    if (!wrong) await Promise.all(counted.map(([limit, key]) => limiters[limit].reward(key)));
  }
}
