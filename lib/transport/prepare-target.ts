import { type Destination, parseUrl } from "@/lib/base/url";
import type { Auth, EffectiveTarget } from "@/lib/config/fields";
import { type Authenticate, prepareAuth } from "./auth";
import { type Route, routeTo } from "./dial";
import type { PrivateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import { fixedHeaders, urlAuthorization } from "./headers";
import type { OAuthClient } from "./oauth2";
import { fromSecret, rememberLast } from "./secrets";
import { prepareSignature, type Sign } from "./signature";
import { prepareTls, type TlsIdentity } from "./tls";

/** All the work that requests to one target have in common, done once. */
export interface PreparedTarget {
  timeoutMs: number;
  /** For the rendered URL, which a format may have changed. */
  endpoint(url: string): Endpoint;
  authenticate?: Authenticate;
  oauthClient?: (access: PrivateAccess) => OAuthClient;
  sign?: Sign;
}

interface Endpoint {
  route(access: PrivateAccess): Route;
  headers: string[];
}

export function prepareTarget(target: EffectiveTarget, dataDir: string): PreparedTarget {
  const { auth, signature } = target;
  const tls = prepareTls(target);
  const timeoutMs = target.timeout_seconds * 1000;
  return {
    timeoutMs,
    endpoint: rememberLast((url) => {
      const destination = destinationOf(url);
      const authorization = urlAuthorization(target, destination);
      const headers = fixedHeaders(target).flat();
      if (authorization) headers.push("Authorization", authorization);
      return { route: prepareRoute(destination, tls), headers };
    }),
    authenticate: auth.mode === "oauth2" || auth.mode === "none" ? undefined : prepareAuth(auth, dataDir),
    oauthClient: auth.mode === "oauth2" ? prepareOAuthClient(auth, tls, timeoutMs) : undefined,
    sign: signature && prepareSignature(signature),
  };
}

function prepareOAuthClient(
  auth: Extract<Auth, { mode: "oauth2" }>,
  tls: () => TlsIdentity,
  timeoutMs: number,
): (access: PrivateAccess) => OAuthClient {
  const route = prepareRoute(destinationOf(auth.token_url), tls);
  const secret = fromSecret({ value: auth.client_secret, env: auth.client_secret_env }, String);
  return (access) => ({ route: route(access), id: auth.client_id, secret: secret(), scope: auth.scope, timeoutMs });
}

function prepareRoute(destination: Destination, tls: () => TlsIdentity): (access: PrivateAccess) => Route {
  let route: Route | undefined;
  return (access) => {
    const identity = tls();
    if (route?.access !== access || route.tls !== identity) route = routeTo(destination, access, identity);
    return route;
  };
}

function destinationOf(url: string): Destination {
  const destination = parseUrl(url);
  if ("problem" in destination) throw new OutboundError("invalid_request");
  return destination;
}
