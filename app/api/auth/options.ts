import { cookies } from "next/headers";
import type { AuthOptions, CookiesOptions } from "next-auth";
import CredentialsProvider from "next-auth/providers/credentials";
import { actorOfSession, SESSION_SECONDS } from "@/lib/access/sessions";
import { signInWithPassword } from "@/lib/access/sign-in";
import { type Claims, signInWithOidc } from "@/lib/access/single-sign-on";
import type { Context } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import { cookieName, sessionSecret } from "@/server/session-cookie";
import { PEER_HEADER } from "@/server/sign-in";
import { oidcProvider } from "./oidc";

const OIDC_ROUND_TRIP_SECONDS = 15 * 60;
const KNOWN_BROWSER_SECONDS = 365 * 24 * 60 * 60;

/** next-auth's `user.id`, and so the cookie's `sub`, is the id of a session: the user is looked up at each request. */
export function authOptions(ctx: Context, secure: boolean): AuthOptions {
  return {
    secret: sessionSecret(ctx),
    session: { strategy: "jwt", maxAge: SESSION_SECONDS },
    cookies: {
      sessionToken: cookie(ctx, "session", secure),
      csrfToken: cookie(ctx, "csrf", secure),
      callbackUrl: cookie(ctx, "callback", secure),
      state: cookie(ctx, "state", secure, OIDC_ROUND_TRIP_SECONDS),
      nonce: cookie(ctx, "nonce", secure, OIDC_ROUND_TRIP_SECONDS),
      pkceCodeVerifier: cookie(ctx, "pkce", secure, OIDC_ROUND_TRIP_SECONDS),
    },
    pages: { signIn: "/login", error: "/login", signOut: "/", verifyRequest: "/login" },
    providers: [passwordProvider(ctx, secure), ...(ctx.settings.TIERHOOK_OIDC_ISSUER ? [oidcProvider(ctx)] : [])],
    callbacks: {
      async signIn({ user, account, profile }) {
        if (account?.provider !== "oidc") return true;
        const result = await signInWithOidc(ctx, profile as Claims).catch((error) => refuse(ctx, error));
        if ("refusal" in result)
          return `/login?error=${result.refusal}${result.request ? `&request=${result.request}` : ""}`;
        user.id = result.sessionId;
        return true;
      },
      jwt: ({ token }) => ({ sub: token.sub }),
      async session({ session, token }) {
        // next-auth would drop the cookie if this threw, and an outage must not sign anyone out.
        const actor = await actorOfSession(ctx, token.sub ?? "").catch(() => null);
        return actor ? { ...session, user: { email: actor.name } } : ({} as typeof session);
      },
      redirect({ url, baseUrl }) {
        const destination = URL.parse(url, baseUrl);
        return destination?.origin === baseUrl ? destination.href : baseUrl;
      },
    },
    logger: {
      error: (code, detail) =>
        ctx.log.warn({ code, err: detail instanceof Error ? detail : detail.error }, "sign-in failed"),
      warn: (code) => ctx.log.warn({ code }, "next-auth warns"),
    },
  };
}

function cookie(ctx: Context, purpose: string, secure: boolean, maxAge?: number): CookiesOptions["sessionToken"] {
  return {
    name: cookieName(ctx, purpose, secure),
    options: { httpOnly: true, sameSite: "lax", path: "/", secure, ...(maxAge && { maxAge }) },
  };
}

function passwordProvider(ctx: Context, secure: boolean): AuthOptions["providers"][number] {
  const known = cookie(ctx, "browser", secure, KNOWN_BROWSER_SECONDS);
  return CredentialsProvider({
    credentials: { email: {}, password: {} },
    async authorize(credentials, { headers }) {
      const jar = await cookies();
      const signedIn = await signInWithPassword(ctx, {
        email: String(credentials?.email),
        password: String(credentials?.password ?? ""),
        address: headers?.[PEER_HEADER],
        browserMark: jar.get(known.name)?.value,
      }).catch((error) => refuse(ctx, error));
      if (!signedIn) return null;
      jar.set(known.name, signedIn.browserMark, known.options);
      return { id: signedIn.sessionId };
    },
  });
}

/** next-auth puts a thrown error's message in the URL it answers with, so only these fixed words are thrown. */
function refuse(ctx: Context, error: unknown): never {
  if (error instanceof TierhookError && error.code === "too_many_requests") throw new Error("TooManyAttempts");
  if (isDatabaseUnavailable(error)) throw new Error("DatabaseUnavailable");
  ctx.log.error({ err: error }, "sign-in failed");
  throw new Error("Failed");
}
