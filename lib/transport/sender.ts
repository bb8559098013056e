import type { Settings } from "@/lib/base/settings";
import { originOf } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { classifyError } from "./classify-error";
import { Connections } from "./connections";
import { egressPolicy, privateAccess } from "./egress";
import { failureOf } from "./error-codes";
import { type Answer, post } from "./exchange";
import { contentTypeOf } from "./headers";
import { outcomeOf } from "./http/outcome";
import { OAuthTokens } from "./oauth2";
import { type Outcome, unanswered } from "./outcome";
import { type PreparedTarget, prepareTarget } from "./prepare-target";
import { type ResolveHost, resolveHost } from "./resolve-host";

interface SendOptions {
  /** The `Webhook-Id`, and a JWT's `jti`. */
  id: string;
  /** Epoch milliseconds. */
  now: number;
  /** The global block's `allow_private_addresses`. */
  allowPrivateAddresses: boolean;
}

export type SendResult = Outcome & { latency_ms: number };

export interface Sender {
  /** Authenticates, signs and sends one request. Never rejects. */
  send(target: EffectiveTarget, request: RenderedRequest, options: SendOptions): Promise<SendResult>;
  /** Ends every connection. Requests still in flight fail as `interrupted`. */
  close(): Promise<void>;
}

export function createSender(settings: Settings, resolve: ResolveHost = resolveHost): Sender {
  const connections = new Connections({ policy: egressPolicy(settings), resolve });
  const tokens = new OAuthTokens(connections);
  const preparedTargets = new WeakMap<EffectiveTarget, PreparedTarget>();
  let privateWasAllowed = false;

  function prepare(target: EffectiveTarget): PreparedTarget {
    const prepared = prepareTarget(target, settings.TIERHOOK_DATA_DIR);
    preparedTargets.set(target, prepared);
    return prepared;
  }

  async function exchange(target: EffectiveTarget, request: RenderedRequest, options: SendOptions): Promise<Answer> {
    const { id, now, allowPrivateAddresses } = options;
    if (privateWasAllowed && !allowPrivateAddresses) connections.closeIdle();
    privateWasAllowed = allowPrivateAddresses;

    const { endpoint, authenticate, oauthClient, sign, timeoutMs } = preparedTargets.get(target) ?? prepare(target);
    const access = privateAccess(allowPrivateAddresses, target.allow_private_network);
    const { route, headers: fixed } = endpoint(request.url);
    const body = Buffer.from(request.body);
    const headers = ["Content-Type", contentTypeOf(target, request), "Webhook-Id", id, ...fixed];
    if (sign) headers.push(...sign(id, now, body));
    if (authenticate) headers.push(...(await authenticate(id, now)));
    const outgoing = { route: route(access), headers, body, timeoutMs };
    return await (oauthClient ? tokens.post(oauthClient(access), outgoing, now) : post(connections, outgoing));
  }

  return {
    async send(target, request, options) {
      const began = performance.now();
      try {
        const answer = await exchange(target, request, options);
        const latency_ms = Math.round(performance.now() - began);
        return { latency_ms, ...outcomeOf(answer, target, options.now + latency_ms) };
      } catch (error) {
        const error_code = classifyError(error);
        const failure = failureOf(error_code);
        // A connection made under a laxer rule is never reused under this one. Nor should it linger.
        if (failure === "egress_denied") connections.closeIdle(originOf(request.url));
        return { latency_ms: Math.round(performance.now() - began), ...unanswered(error_code) };
      }
    },
    async close() {
      connections.close();
    },
  };
}
