import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { connection } from "next/server";
import { cache } from "react";
import { hasUsers } from "@/lib/access/users";
import { type Actor, allows, type Role } from "@/lib/base/roles";
import { actorOfCookies } from "@/server/session-cookie";
import { sharedContext } from "@/server/sign-in";

/** Who is signed in. A layout and its page share one lookup. */
export const currentUser = cache(async (): Promise<Actor | null> => {
  const cookies = (await headers()).get("cookie");
  return actorOfCookies(sharedContext(), cookies);
});

/** Every page calls this itself: Next can render a page without its layout. */
export async function requireUser(role: Role): Promise<Actor> {
  const user = await currentUser();
  if (!user) {
    if ((await signInOptions()).needsSetup) redirect("/setup");
    const path = (await headers()).get("x-path") ?? "/";
    redirect(path === "/" ? "/login" : `/login?${new URLSearchParams({ next: path })}`);
  }
  if (!allows(user.role, role)) notFound();
  return user;
}

/** What the sign-in and set-up pages can offer. */
export async function signInOptions(): Promise<{ needsSetup: boolean; oidcName: string | null }> {
  await connection();
  const { db, settings } = sharedContext();
  return {
    needsSetup: !(await hasUsers(db)),
    oidcName: settings.TIERHOOK_OIDC_ISSUER ? settings.TIERHOOK_OIDC_NAME : null,
  };
}
