import { decodeProtectedHeader } from "jose";
import { cookies } from "next/headers";
import type { AuthOptions, CookiesOptions, Profile } from "next-auth";
import CredentialsProvider from "next-auth/providers/credentials";
import type { OAuthConfig } from "next-auth/providers/oauth";
import { actorOfSession, SESSION_SECONDS, signInWithPassword } from "@/lib/access/sign-in";
import { type Claims, signInWithOidc } from "@/lib/access/single-sign-on";
import type { Context } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import { cookieName, PEER_HEADER, sessionSecret } from "@/server/sign-in";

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

type Validate = (jwt: string, algorithm: string, ...rest: unknown[]) => Promise<unknown>;

/** The provider as its discovery document describes it. next-auth's client takes the way to authenticate from there. */
function oidcProvider({ settings, log }: Context): OAuthConfig<Profile> {
  return {
    id: "oidc",
    type: "oauth",
    name: settings.TIERHOOK_OIDC_NAME,
    wellKnown: `${settings.TIERHOOK_OIDC_ISSUER?.replace(/\/$/, "")}/.well-known/openid-configuration`,
    clientId: settings.TIERHOOK_OIDC_CLIENT_ID,
    clientSecret: settings.TIERHOOK_OIDC_CLIENT_SECRET,
    authorization: { params: { scope: "openid email" } },
    idToken: true,
    checks: ["pkce", "state", "nonce"],
    token: {
      async request({ client, provider, params, checks }) {
        acceptAlgorithms(client, client.issuer.metadata.id_token_signing_alg_values_supported);
        return { tokens: await client.callback(provider.callbackUrl, params, checks) };
      },
    },
    userinfo: {
      // A provider may put the email in the ID token, or keep it for its UserInfo endpoint.
      async request({ client, tokens }) {
        const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        const claims = tokenSet.claims();
        if ((claims.email && "email_verified" in claims) || !client.issuer.metadata.userinfo_endpoint) return claims;
        const info = await client.userinfo(tokenSet).catch((err) => {
          // The ID token alone says who a linked user is.
          log.warn({ err }, "the sign-in provider's UserInfo endpoint failed");
        });
        return info?.email ? { ...claims, email: info.email, email_verified: info.email_verified } : claims;
      },
    },
    profile: ({ sub }) => ({ id: String(sub) }),
  };
}

/**
 * The client expects RS256, and has no setting for "any that the provider lists": which of those signs for Tierhook
 * shows only in the token. One that is not listed, or none at all, is still refused.
 */
function acceptAlgorithms(client: object, listed: unknown): void {
  const validator = client as { validateJWT: Validate };
  const validate = validator.validateJWT.bind(client);
  validator.validateJWT = (jwt, expected, ...rest) => {
    const { alg = "none" } = decodeProtectedHeader(jwt);
    return validate(jwt, alg !== "none" && Array.isArray(listed) && listed.includes(alg) ? alg : expected, ...rest);
  };
}
