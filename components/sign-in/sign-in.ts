import { signIn } from "next-auth/react";
import { UNREACHABLE } from "@/components/api/client";

const REFUSALS = new Map([
  ["CredentialsSignin", "The email or the password is wrong."],
  ["TooManyAttempts", "Too many failed tries. Wait 5 minutes, then try again."],
  ["DatabaseUnavailable", "Tierhook cannot reach its database. Try again in a moment."],
  ["NotListed", "Your email is not among Tierhook's users. Ask an admin to add it."],
  ["EmailNotVerified", "Your sign-in provider has not verified your email. Verify it there, then try again."],
]);

/** Words for next-auth's `error`. It can come from the address bar, so it is never shown itself. */
export function explainRefusal(code: string): string {
  return REFUSALS.get(code) ?? "Signing in failed. Try again; if it keeps failing, Tierhook's log has the cause.";
}

/** Signs in and leaves for `destination`, or throws an error that is fit to show. */
export async function enterWithPassword(email: unknown, password: unknown, destination: string): Promise<void> {
  // next-auth's client leaves the page when its first request fails, and what was typed would go with it.
  await fetch("/healthz").catch(() => Promise.reject(new Error(UNREACHABLE.detail)));
  const answer = await signIn("credentials", { email, password, redirect: false });
  if (!answer?.ok || answer.error) throw new Error(explainRefusal(answer?.error ?? ""));
  location.assign(destination);
}
