import querystring from "node:querystring";
import type { FieldError } from "@/lib/base/errors";
import { getOrAdd } from "@/lib/base/memoize";
import { withoutLiquid } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import { validParts } from "../dial";
import { OutboundError } from "../error-codes";
import { loginOf, loginProblems, previewWithLogin } from "../login";
import type { SendRequest, Session, Transport } from "../transport";
import type { BrokerConnection } from "./connection";

export const mqtt: Transport = {
  problems,
  preview(target, { url }) {
    const topic = topicOf(validParts(url)?.path ?? "") ?? "";
    return previewWithLogin(target, url, { Topic: topic, QoS: "1", Retain: target.retain ? "yes" : "no" });
  },
  open,
};

function* problems(target: EffectiveTarget): Iterable<FieldError> {
  yield* loginProblems(target);
  const message = topicProblem(withoutLiquid(target.url));
  if (message) yield { path: "url", message };
  if (FORMATS[target.format].sends === "message") {
    yield { path: "format", message: 'A broker takes the format "envelope" or "template".' };
  }
}

function topicProblem(url: string): string | undefined {
  const path = validParts(url)?.path;
  if (!path) return undefined;
  if (path === "/") return "Give the topic as the URL's path: mqtt://broker.local/home/tierhook/{{ event }}.";
  if (url.includes("#") || !topicOf(path))
    return "A topic to publish to has no wildcard (+ or #) and no control character.";
  return path.includes("?") ? "An MQTT URL has no query. If the ? belongs to the topic, write %3F." : undefined;
}

const MOST_BYTES = 65_535;
/** Wildcards, and what makes a broker hang up. */
const FORBIDDEN = /[+#\p{Cc}\p{Noncharacter_Code_Point}]/u;

/** The topic that a URL's path names, if one can publish to it. */
function topicOf(path: string): string | undefined {
  const topic = querystring.unescape(path.slice(1));
  return topic && !FORBIDDEN.test(topic) && Buffer.byteLength(topic) <= MOST_BYTES ? topic : undefined;
}

/** A connection for each target, since a broker hangs up on a client for one message that it dislikes. */
function open(session: Session): (target: EffectiveTarget) => SendRequest {
  const latest = new Map<string, BrokerConnection>();

  return (target) =>
    async (request, { route }) => {
      const login = loginOf(target, route.destination);
      const topic = topicOf(route.destination.path);
      if (!topic) throw new OutboundError("mqtt_topic_invalid");
      const { BrokerConnection } = await import("./connection");

      const key = JSON.stringify([target.target_key, route.key, login]);
      for (const [other, { isRetired }] of latest) if (isRetired) latest.delete(other);
      const connection = getOrAdd(latest, key, () => new BrokerConnection(session, route, login));
      await connection.publish(topic, Buffer.from(request.body), target);
      return { delivered: true };
    };
}
