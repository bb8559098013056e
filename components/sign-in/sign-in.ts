import { signIn } from "next-auth/react";
import { send } from "@/components/api/client";

const REFUSALS = new Map([
  ["CredentialsSignin", "The email or the password is wrong."],
  ["TooManyAttempts", "Too many failed tries. Wait 5 minutes, then try again."],
  ["DatabaseUnavailable", "Tierhook cannot reach its database. Try again in a moment."],
  ["NotListed", "Your email is not among Tierhook's users. Ask an admin to add it."],
  ["NoEmail", "Your sign-in provider sent no email address. Add one to your account there, then try again."],
  ["NeedsApproval", "An admin must approve this sign-in, under Settings. Try again once they have."],
]);

/** Words for next-auth's `error`. It can come from the address bar, so it is never shown itself. */
export function explainRefusal(code: string): string {
  return REFUSALS.get(code) ?? "Signing in failed. Try again; if it keeps failing, Tierhook's log has the cause.";
}

/** Signs in and leaves for `destination`, or throws an error that is fit to show. */
export async function enterWithPassword(email: unknown, password: unknown, destination: string): Promise<void> {
  // next-auth's client leaves the page when its first request fails, and what was typed would go with it.
  await send({ method: "GET", path: "/api/auth/providers" });
  // next-auth reads `error` from `callbackUrl`. The default is this page's address, which may hold an earlier error.
  const answer = await signIn("credentials", { email, password, redirect: false, callbackUrl: "/" });
  if (!answer?.ok || answer.error) throw new Error(explainRefusal(answer?.error ?? ""));
  location.assign(destination);
}

/** Ends the session, or throws why it lives on. next-auth's own `signOut` takes any answer for a success. */
export async function leave(): Promise<void> {
  // These routes are next-auth's, so the route table does not have their types.
  const { data } = await send<{ csrfToken: string }>({ method: "GET", path: "/api/auth/csrf" });
  const body = String(new URLSearchParams({ csrfToken: data.csrfToken, json: "true" }));
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  await send({ method: "POST", path: "/api/auth/signout", headers, body });
  location.assign("/login");
}
