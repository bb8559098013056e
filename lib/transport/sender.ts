import { memoize } from "@/lib/base/memoize";
import type { Settings } from "@/lib/base/settings";
import { originOf, type Scheme, schemeOf } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { prepareRoute, type ResolveHost, resolveHost } from "./dial";
import { egressPolicy } from "./egress";
import { OutboundError } from "./error-codes";
import { http } from "./http";
import { mqtt } from "./mqtt";
import { type Outcome, outcomeOfError } from "./outcome";
import { smtp } from "./smtp";
import { type AttemptOptions, OpenConnections, type Transport } from "./transport";

const TRANSPORTS: Record<Scheme, Transport> = { http, https: http, smtp, smtps: smtp, mqtt, mqtts: mqtt };

/** A URL with no known scheme is refused when it is parsed. Its target's other fields are judged as for HTTP. */
export function transportOf({ url }: { url: string }): Transport {
  return TRANSPORTS[schemeOf(url) ?? "http"];
}

interface SendOptions extends Omit<AttemptOptions, "route"> {
  /** The global block's `allow_private_addresses`. */
  allowPrivateAddresses: boolean;
}

type SendResult = Outcome & { latency_ms: number };

export interface Sender {
  /** Makes one attempt, by the transport that the target's URL names. Never rejects. */
  send(target: EffectiveTarget, request: RenderedRequest, options: SendOptions): Promise<SendResult>;
  /** Ends every connection. Requests still in flight fail as `interrupted`. */
  close(): Promise<void>;
}

export function createSender(settings: Settings, resolve: ResolveHost = resolveHost): Sender {
  const connections = new OpenConnections();
  const session = { policy: egressPolicy(settings), resolve, settings, connections };
  const opened = memoize((transport: Transport) => transport.open(session));
  // Keys and certificates are parsed once for a target, not for each request.
  const prepared = memoize((target: EffectiveTarget) => {
    // The URL is empty when `url_env` names a variable that this process lacks.
    if (!target.url) throw new OutboundError("env_missing");
    return { routeOf: prepareRoute(target), send: opened(transportOf(target))(target) };
  });

  return {
    async send(target, request, { id, now, allowPrivateAddresses, reached, isTest }) {
      const began = performance.now();
      let outcome: Outcome;
      try {
        const { routeOf, send } = prepared(target);
        outcome = await send(request, { id, now, route: routeOf(request.url, allowPrivateAddresses), reached, isTest });
      } catch (error) {
        outcome = outcomeOfError(error, target);
        // A connection made under a laxer rule is never reused under a stricter one. Nor should it stay open.
        if (outcome.category === "egress_denied") connections.retire(originOf(request.url));
      }
      if (reached && !outcome.delivered) outcome.reached ??= reached;
      (outcome as SendResult).latency_ms = Math.round(performance.now() - began);
      return outcome as SendResult;
    },
    close: async () => connections.close(),
  };
}
