import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { connection } from "next/server";
import { type ComponentType, cache, type ReactNode } from "react";
import { hasUsers } from "@/lib/access/users";
import { type Actor, allows } from "@/lib/base/roles";
import { actorOfCookies, PATH_HEADER, sharedContext } from "@/server/sign-in";

export interface PageWithQuery {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

/** Who is signed in. A layout and its page share one lookup. */
export const currentUser = cache(async (): Promise<Actor | null> => {
  const cookies = (await headers()).get("cookie");
  return actorOfCookies(sharedContext(), cookies);
});

/** Every page calls this itself: Next can render a page without its layout. */
export async function requireUser(): Promise<Actor> {
  const user = await currentUser();
  if (!user) {
    if ((await signInOptions()).needsSetup) redirect("/setup");
    const path = (await headers()).get(PATH_HEADER) ?? "/";
    redirect(path === "/" ? "/login" : `/login?${new URLSearchParams({ next: path })}`);
  }
  if (!allows(user.role, "viewer")) notFound();
  return user;
}

/** A page that shows `Content` to whoever is signed in. */
export function forUsers(Content: ComponentType): () => Promise<ReactNode> {
  return async function Page() {
    await requireUser();
    return <Content />;
  };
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
