import { hash, verify } from "@node-rs/argon2";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid } from "@/lib/base/errors";
import { throttled } from "./throttle";

export const passwordSchema = z
  .string()
  .min(8, "Use at least 8 characters.")
  .max(1024, "Use at most 1,024 characters.")
  .meta({ format: "password" });

/** argon2id with the library's costs: 19 MiB, two passes. Normalised, because keyboards differ in how they write é. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize());
}

/** Takes as long without a stored hash as with one, so the time does not tell who has an account. */
export async function passwordMatches(stored: string | null, password: string): Promise<boolean> {
  if (stored) return verify(stored, password.normalize());
  await hashPassword(password);
  return false;
}

/** A browser that was left signed in must not be enough to take the account over. */
export async function requireCurrentPassword(ctx: Context, stored: string | null, given?: string): Promise<void> {
  if (!stored) return;
  if (!given) throw invalid([{ path: "current_password", message: "Needed to change your own password." }]);
  if (!(await throttled(ctx, [["guesser", stored]], () => passwordMatches(stored, given)))) {
    throw invalid([{ path: "current_password", message: "This is not your current password." }]);
  }
}
