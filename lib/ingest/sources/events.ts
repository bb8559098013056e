import { hash, randomUUID } from "node:crypto";
import { invalid } from "@/lib/base/errors";
import { type Configuration, pairAt } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { IncomingEvent } from "@/lib/events/event";
import { subjectAt } from "@/lib/events/scope";
import { readWording } from "@/lib/events/wording";
import { KINDS } from "@/lib/sources";
import type { Body } from "@/lib/sources/body";
import type { Reading, SourceRequest } from "@/lib/sources/kind";
import { firstLine } from "@/lib/sources/values";
import { MAX_EVENTS, MAX_NESTING } from "../limits";
import { type ReadScope, readScope, storable } from "../scope";

/** The events that a request to a source comes to. */
export function eventsOf(
  configuration: Configuration,
  source: Source,
  request: SourceRequest,
  body: Body,
): IncomingEvent[] {
  const own = KINDS[source.kind].read(request, body, source.name);
  const readings = own.length > 0 ? own : KINDS.generic.read(request, body, source.name);
  if (readings.length > MAX_EVENTS) {
    throw invalid([{ path: "", message: "The batch is over the limit of 1,000 events. Send it in parts." }]);
  }
  const shared = {
    ...scopeOf(configuration, source),
    via: source,
    occurred_at: new Date(request.now).toISOString(),
    correlation_id: storable(request.header("x-request-id").slice(0, 1024)) ?? null,
  };
  // Some senders repeat the address that they call, as GitHub's ping does, and events are read by more than admins.
  const keys = [source.key, ...source.old_keys.map(({ key }) => key)];
  const keyless = (text = ""): string => keys.reduce((rest, key) => rest.replaceAll(key, "[key]"), text);

  return readings.map((reading) => {
    const data = keyless(reading.data ?? body.data);
    refuseIfTooDeep(data);
    const [title, message, link] = [reading.title, reading.message, reading.link].map(keyless);
    // Receivers see it even in the minimal form, so it must name nothing.
    const alert = reading.about && hash("sha256", source.id + reading.about, "base64url").slice(0, 16);
    const opening = firstLine(message);
    return {
      ...shared,
      event_id: reading.id ? eventId(source, reading.id) : randomUUID(),
      source: JSON.stringify({ app: source.name, kind: source.kind, alert, ends: reading.ends }),
      type: typeOf(source, reading),
      data,
      ...readWording({
        title: title || (opening && `${source.name}: ${opening}`),
        message,
        level: reading.level ?? request.query.get("level"),
        link,
      }),
    };
  });
}

function typeOf({ name }: Source, { type = "" }: Reading): string {
  const words = type
    .slice(0, 200)
    .toLowerCase()
    .match(/[a-z0-9_.:/-]+/g);
  return `${name}.${words?.join("_") ?? "message"}`.slice(0, 128);
}

/** Two sources may use the same ids. The sender's own is kept in it where it fits, so that a search finds it. */
function eventId(source: Source, given: string): string {
  return `${/^[\w.:-]{1,90}$/.test(given) ? given : hash("sha256", given, "base64url")}:${source.id}`;
}

function scopeOf(configuration: Configuration, { scope }: Source): ReadScope {
  const { pair, account } = subjectAt(scope);
  return readScope({ pair_id: pair, pair_label: pairAt(configuration, scope)?.label, account: { ...account } });
}

/** The event around `data` is level 1. */
function refuseIfTooDeep(data: string): void {
  let depth = 1;
  let inString = false;
  for (let at = 0; at < data.length; at++) {
    const character = data[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > MAX_NESTING) {
      throw invalid([{ path: "", message: `The event is nested deeper than the limit of ${MAX_NESTING} levels.` }]);
    }
  }
}
