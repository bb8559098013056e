import { z } from "zod";
import { jsonIn } from "@/lib/base/encoding";
import type { Auth } from "@/lib/config/fields";
import { withinTime } from "../deadline";
import { partsOf, type Route, routeTo } from "../dial";
import { categoryOfCode, OutboundError } from "../error-codes";
import { readSecret } from "../secrets";
import { type HttpAnswer, type HttpRequest, type Post, textOf } from "./exchange";
import { basicAuthorization, isHeaderValue, USER_AGENT } from "./headers";

type OAuth = Extract<Auth, { mode: "oauth2" }>;
/** A target's `auth` with its secret read, the route to its token endpoint, and its time-out. */
type OAuthClient = OAuth & { client_secret: string; route: Route; timeoutMs: number };

interface Token {
  grant: Promise<Grant>;
  /** In epoch milliseconds. Infinity while it is being fetched. */
  renewAt: number;
}

const DEFAULT_LIFE_SECONDS = 3600;
const RENEW_EARLY_SECONDS = 30;
const REFUSING = [400, 401, 403];

const grantSchema = z.object({
  access_token: z.string().min(1).refine(isHeaderValue),
  token_type: z
    .string()
    .regex(/^bearer$/i)
    .optional(),
  // Some servers send it as a string.
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFE_SECONDS),
});
type Grant = z.output<typeof grantSchema>;

/** Client-credentials tokens, shared by every target and scope that would ask for the same one. */
export class OAuthTokens {
  private readonly tokens = new Map<string, Token>();

  constructor(private readonly post: Post) {}

  /** Sends with the cached token, and after a 401 once more with a new one, all within the request's time-out. */
  async send(request: HttpRequest, auth: OAuth, timeoutMs: number, now: number): Promise<HttpAnswer> {
    const route = routeTo(partsOf(auth.token_url), request.route.access, request.route.tls);
    const client = { ...auth, client_secret: readSecret(auth.client_secret, auth.client_secret_env), route, timeoutMs };
    const token = this.current(client, now);
    const answer = await this.postWith(token, request);
    if (answer.status !== 401) return answer;
    // Of the requests that were refused together, the first renews it for all.
    token.renewAt = 0;
    return this.postWith(this.current(client, now), request);
  }

  private async postWith(token: Token, request: HttpRequest): Promise<HttpAnswer> {
    const grant = await withinTime(token.grant, request.deadline - performance.now(), "token_unreachable");
    return this.post({ ...request, headers: [...request.headers, "Authorization", `Bearer ${grant.access_token}`] });
  }

  private current(client: OAuthClient, now: number): Token {
    const key = JSON.stringify({ ...client, route: client.route.key });
    const cached = this.tokens.get(key);
    if (cached && now < cached.renewAt) return cached;
    for (const [other, { renewAt }] of this.tokens) if (renewAt <= now) this.tokens.delete(other);
    const token = { grant: this.fetchGrant(client), renewAt: Number.POSITIVE_INFINITY };
    token.grant.then(
      ({ expires_in }) => (token.renewAt = now + Math.max(expires_in - RENEW_EARLY_SECONDS, expires_in / 2) * 1000),
      () => (token.renewAt = 0),
    );
    this.tokens.set(key, token);
    return token;
  }

  private async fetchGrant(client: OAuthClient): Promise<Grant> {
    const { route, client_id, client_secret, scope, timeoutMs } = client;
    const request = { route, method: "POST", deadline: performance.now() + timeoutMs };
    const ask = (authorization: string[], fields: Record<string, string>): Promise<HttpAnswer> => {
      const form = new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }), ...fields });
      const headers = [...TOKEN_HEADERS, ...authorization];
      return this.post({ ...request, headers, body: Buffer.from(`${form}`) }).catch(blameTokenEndpoint);
    };

    // RFC 6749 asks for basic auth, form-encoded. Some servers take the secret in the body only.
    const credentials = [client_id, client_secret].map((part) => encodeURIComponent(part.toWellFormed())).join(":");
    let answer = await ask(["Authorization", basicAuthorization(credentials)], {});
    if (REFUSING.includes(answer.status)) answer = await ask([], { client_id, client_secret });
    if (REFUSING.includes(answer.status)) throw new OutboundError("token_refused");
    const { data: grant } = grantSchema.safeParse(jsonIn(textOf(answer)));
    if (answer.status >= 300 || !grant) throw new OutboundError("token_failed");
    return grant;
  }
}

const TOKEN_HEADERS = Object.entries({
  "User-Agent": USER_AGENT,
  "Content-Type": "application/x-www-form-urlencoded",
  Accept: "application/json",
}).flat();

/** The usual codes would send the user to the receiver, which got no request. */
function blameTokenEndpoint({ code }: OutboundError): never {
  if (categoryOfCode(code) === "egress_denied") throw new OutboundError("token_url_denied");
  if (/^(interrupted|proxy_(unreachable|tls_failed|login_refused))$/.test(code)) throw new OutboundError(code);
  throw new OutboundError(code.startsWith("tls_") ? "token_tls_failed" : "token_unreachable");
}
