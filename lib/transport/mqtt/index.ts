import type { FieldError } from "@/lib/base/errors";
import { parseUrl, withoutLiquid } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import { loginPlaceholder, loginProblems } from "../login";
import { explainBroker } from "../refusals";
import type { Transport } from "../transport";
import { open, topicOf } from "./session";

export const mqtt: Transport = {
  problems,
  preview(target, request) {
    const destination = parseUrl(request.url);
    if ("problem" in destination) return { url: "", headers: {} };
    const terms = { Topic: topicOf(destination.path) ?? "", QoS: "1", Retain: target.retain ? "yes" : "no" };
    return { url: destination.origin, headers: { ...terms, ...loginPlaceholder(target, destination) } };
  },
  explain: explainBroker,
  open,
};

function problems(target: EffectiveTarget): FieldError[] {
  const found = loginProblems(target);
  const message = topicProblem(withoutLiquid(target.url));
  if (message) found.push({ path: "url", message });
  if (FORMATS[target.format].sends === "message") {
    found.push({ path: "format", message: 'A broker takes the format "envelope" or "template".' });
  }
  return found;
}

function topicProblem(url: string): string | undefined {
  const destination = parseUrl(url);
  if ("problem" in destination) return undefined;
  const { path } = destination;
  if (path === "/") return "Give the topic as the URL's path: mqtt://broker.local/home/tierhook/{{ event }}.";
  if (url.includes("#") || !topicOf(path))
    return "A topic to publish to has no wildcard (+ or #) and no control character.";
  return path.includes("?") ? "An MQTT URL has no query. If the ? belongs to the topic, write %3F." : undefined;
}
