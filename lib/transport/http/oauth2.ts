import { z } from "zod";
import type { Auth } from "@/lib/config/fields";
import { withinTime } from "../deadline";
import { partsOf, type Route, routeTo } from "../dial";
import { categoryOfCode, OutboundError } from "../error-codes";
import { fromSecret } from "../secrets";
import type { Connections } from "./connections";
import { type HttpAnswer, type Post, post, textOf } from "./exchange";
import { basicAuthorization, isHeaderValue, USER_AGENT } from "./headers";

interface OAuthClient {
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

/** Client-credentials tokens, shared by every target and scope that would ask for the same one. */
export class OAuthTokens {
  private readonly tokens = new Map<string, Token>();

  constructor(private readonly connections: Connections) {}

  /** Sends with the cached token, and after a 401 once more with a new one, all within the request's time-out. */
  prepare(
    auth: Extract<Auth, { mode: "oauth2" }>,
    timeoutMs: number,
  ): (request: Post, now: number) => Promise<HttpAnswer> {
    const secret = fromSecret({ value: auth.client_secret, env: auth.client_secret_env }, String);
    return async (request, now) => {
      const route = routeTo(partsOf(auth.token_url), request.route.access, request.route.tls);
      const client = { route, id: auth.client_id, secret: secret(), scope: auth.scope, timeoutMs };
      const token = this.current(client, now);
      const answer = await this.postWith(token, request);
      if (answer.status !== 401) return answer;
      // Of the requests that were refused together, the first renews it for all.
      token.renewAt = 0;
      return this.postWith(this.current(client, now), request);
    };
  }

  private async postWith(token: Token, request: Post): Promise<HttpAnswer> {
    const value = await withinTime(token.value, request.deadline - performance.now(), "token_unreachable");
    return post(this.connections, { ...request, headers: [...request.headers, "Authorization", `Bearer ${value}`] });
  }

  private current(client: OAuthClient, now: number): Token {
    const key = JSON.stringify({ ...client, route: [client.route.key, client.route.destination.path] });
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

  private async fetchGrant(client: OAuthClient): Promise<z.output<typeof grantSchema>> {
    const { route, id, secret, scope, timeoutMs } = client;
    const request = { route, method: "POST", deadline: performance.now() + timeoutMs, keep: true };
    const ask = (authorization: string[], fields: Record<string, string>): Promise<HttpAnswer> => {
      const form = new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }), ...fields });
      const headers = [...TOKEN_HEADERS, ...authorization];
      return post(this.connections, { ...request, headers, body: Buffer.from(`${form}`) }).catch(blameTokenEndpoint);
    };

    // RFC 6749 asks for basic auth, form-encoded. Some servers take the secret in the body only.
    let answer = await ask(["Authorization", basicAuthorization(`${formEncode(id)}:${formEncode(secret)}`)], {});
    if (REFUSING.includes(answer.status)) answer = await ask([], { client_id: id, client_secret: secret });
    if (REFUSING.includes(answer.status)) throw new OutboundError("token_refused");
    if (answer.status >= 300) throw new OutboundError("token_failed");
    try {
      return grantSchema.parse(JSON.parse(textOf(answer)));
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
  if (categoryOfCode(code) === "egress_denied") throw new OutboundError("token_url_denied");
  if (/^(interrupted|proxy_(unreachable|tls_failed|login_refused))$/.test(code)) throw new OutboundError(code);
  throw new OutboundError(code.startsWith("tls_") ? "token_tls_failed" : "token_unreachable");
}
