import { decodeProtectedHeader } from "jose";
import type { Profile } from "next-auth";
import type { OAuthConfig } from "next-auth/providers/oauth";
import type { Context } from "@/lib/base/context";

type Validate = (jwt: string, algorithm: string, ...rest: unknown[]) => Promise<unknown>;

/** The provider as its discovery document describes it. next-auth's client takes the way to authenticate from there. */
export function oidcProvider({ settings, log }: Context): OAuthConfig<Profile> {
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
