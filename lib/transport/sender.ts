import { memoize } from "@/lib/base/memoize";
import type { Settings } from "@/lib/base/settings";
import { originOf, type Scheme, schemeOf } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { type ResolveHost, resolveHost } from "./dial";
import { egressPolicy, privateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import { http } from "./http";
import { mqtt } from "./mqtt";
import { type Outcome, outcomeOfError } from "./outcome";
import { smtp } from "./smtp";
import type { AttemptOptions, Session, Transport } from "./transport";

const TRANSPORTS: Record<Scheme, Transport> = { http, https: http, smtp, smtps: smtp, mqtt, mqtts: mqtt };

/** A URL with no known scheme is refused when it is parsed. Its target's other fields are judged as for HTTP. */
export function transportOf({ url }: { url: string }): Transport {
  return TRANSPORTS[schemeOf(url) ?? "http"];
}

interface SendOptions extends Omit<AttemptOptions, "access"> {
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
  const sessions = new Map<Transport, Session>();
  let privateWasAllowed = false;
  let closed = false;

  const sessionOf = memoize((target: EffectiveTarget): Session => {
    const transport = transportOf(target);
    const session = sessions.get(transport) ?? transport.open({ policy: egressPolicy(settings), resolve }, settings);
    sessions.set(transport, session);
    return session;
  });

  return {
    async send(target, request, { id, now, allowPrivateAddresses, reached, isTest }) {
      // A connection made under a laxer rule is never reused under a stricter one. Nor should it stay open.
      if (privateWasAllowed && !allowPrivateAddresses) for (const session of sessions.values()) session.closeIdle();
      privateWasAllowed = allowPrivateAddresses;

      const began = performance.now();
      const access = privateAccess(allowPrivateAddresses, target.allow_private_network);
      let outcome: Outcome;
      try {
        if (closed) throw new OutboundError("interrupted");
        // The URL is empty when `url_env` names a variable that this process lacks.
        if (!target.url) throw new OutboundError("env_missing");
        outcome = await sessionOf(target).send(target, request, { id, now, access, reached, isTest });
      } catch (error) {
        outcome = outcomeOfError(error, target);
        if (outcome.category === "egress_denied") sessionOf(target).closeIdle(originOf(request.url));
      }
      if (reached && !outcome.delivered) outcome.reached ??= reached;
      (outcome as SendResult).latency_ms = Math.round(performance.now() - began);
      return outcome as SendResult;
    },
    async close() {
      closed = true;
      for (const session of sessions.values()) session.close();
    },
  };
}
