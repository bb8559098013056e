import { z } from "zod";
import { withinTime } from "../deadline";
import type { Route } from "../dial";
import { failureOf, OutboundError } from "../error-codes";
import type { Connections } from "./connections";
import { type HttpAnswer, type Post, post } from "./exchange";
import { basicAuthorization, isHeaderValue, USER_AGENT } from "./headers";

export interface OAuthClient {
  /** To the token endpoint. */
  route: Route;
  id: string;
  secret: string;
  scope?: string;
  timeoutMs: number;
}

interface Token {
  value: Promise<string>;
  /** In epoch milliseconds. Infinity while it is being fetched. */
  renewAt: number;
}

const DEFAULT_LIFE_SECONDS = 3600;
const RENEW_EARLY_SECONDS = 30;

const grantSchema = z.object({
  access_token: z.string().min(1).refine(isHeaderValue),
  token_type: z
    .string()
    .regex(/^bearer$/i)
    .optional(),
  // Some servers send it as a string.
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFE_SECONDS),
});

/** Client-credentials tokens, shared by every target and scope that would ask for the same one. */
export class OAuthTokens {
  private readonly tokens = new Map<string, Token>();

  constructor(private readonly connections: Connections) {}

  /** Sends with the cached token, and after a 401 once more with a new one, all within the request's time-out. */
  async post(client: OAuthClient, request: Post, now: number): Promise<HttpAnswer> {
    const { route, id, secret, scope, timeoutMs } = client;
    const key = JSON.stringify([route.key, route.destination.path, id, secret, scope, timeoutMs]);
    const sendWith = async (token: Token) => {
      const value = await withinTime(token.value, request.deadline - performance.now(), "token_unreachable");
      const headers = [...request.headers, "Authorization", `Bearer ${value}`];
      return post(this.connections, { ...request, headers });
    };

    const token = this.current(key, client, now);
    const answer = await sendWith(token);
    if (answer.status !== 401) return answer;
    // Of the requests that were refused together, the first renews it for all.
    token.renewAt = 0;
    return sendWith(this.current(key, client, now));
  }

  private current(key: string, client: OAuthClient, now: number): Token {
    const cached = this.tokens.get(key);
    if (cached && now < cached.renewAt) return cached;
    for (const [other, { renewAt }] of this.tokens) if (renewAt <= now) this.tokens.delete(other);
    const token: Token = {
      renewAt: Number.POSITIVE_INFINITY,
      value: this.fetchGrant(client).then(
        ({ access_token, expires_in }) => {
          token.renewAt = now + Math.max(expires_in - RENEW_EARLY_SECONDS, expires_in / 2) * 1000;
          return access_token;
        },
        (error) => {
          token.renewAt = 0;
          throw error;
        },
      ),
    };
    this.tokens.set(key, token);
    return token;
  }

  private async fetchGrant({
    route,
    id,
    secret,
    scope,
    timeoutMs,
  }: OAuthClient): Promise<z.output<typeof grantSchema>> {
    const deadline = performance.now() + timeoutMs;
    const ask = async (authorization: string[], fields: Record<string, string>) => {
      const form = new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }), ...fields });
      const { status, kept } = await post(this.connections, {
        route,
        method: "POST",
        headers: [...TOKEN_HEADERS, ...authorization],
        body: Buffer.from(form.toString()),
        deadline,
        keep: true,
      }).catch(blameTokenEndpoint);
      return { status, refused: [400, 401, 403].includes(status), text: Buffer.concat(kept?.body ?? []).toString() };
    };

    // RFC 6749 asks for basic auth, form-encoded. Some servers take the secret in the body only.
    let answer = await ask(["Authorization", basicAuthorization(`${formEncode(id)}:${formEncode(secret)}`)], {});
    if (answer.refused) answer = await ask([], { client_id: id, client_secret: secret });
    if (answer.refused) throw new OutboundError("token_refused");
    if (answer.status >= 300) throw new OutboundError("token_failed");
    try {
      return grantSchema.parse(JSON.parse(answer.text));
    } catch {
      throw new OutboundError("token_failed");
    }
  }
}

const TOKEN_HEADERS = Object.entries({
  "User-Agent": USER_AGENT,
  "Content-Type": "application/x-www-form-urlencoded",
  Accept: "application/json",
}).flat();

function formEncode(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

/** The usual codes would send the user to the receiver, which got no request. */
function blameTokenEndpoint({ code }: OutboundError): never {
  if (failureOf(code) === "egress_denied") throw new OutboundError("token_url_denied");
  if (/^(interrupted|proxy_(unreachable|tls_failed|login_refused))$/.test(code)) throw new OutboundError(code);
  throw new OutboundError(code.startsWith("tls_") ? "token_tls_failed" : "token_unreachable");
}
