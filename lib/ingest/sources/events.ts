import { hash, randomUUID } from "node:crypto";
import type { Context } from "@/lib/base/context";
import { storable } from "@/lib/base/encoding";
import { invalid } from "@/lib/base/errors";
import { type Configuration, pairAt } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { IncomingEvent } from "@/lib/events/event";
import { namesFailure } from "@/lib/events/level";
import { subjectAt } from "@/lib/events/scope";
import { type EventLevel, levelNamed, readWording } from "@/lib/events/wording";
import { KINDS } from "@/lib/sources";
import type { Body } from "@/lib/sources/body";
import type { SenderEvent, SourceRequest } from "@/lib/sources/kind";
import { firstLine, firstValues, inWords, tellingWords } from "@/lib/sources/values";
import { MAX_EVENTS, MAX_NESTING } from "../limits";
import { type ReadScope, readScope } from "../parse";

const HOUR_MS = 3_600_000;

/** The events that a request to a source comes to. */
export function eventsOf(
  configuration: Configuration,
  source: Source,
  request: SourceRequest,
  body: Body,
): IncomingEvent[] {
  const own = KINDS[source.kind].read(request, body, source.name);
  const read = own.length > 0 ? own : KINDS.generic.read(request, body, source.name);
  const isFreeText = own.length === 0 || KINDS[source.kind].freeText === true;
  if (read.length > MAX_EVENTS) {
    throw invalid([{ path: "", message: "The batch is over the limit of 1,000 events. Send it in parts." }]);
  }
  const shared = {
    via: source,
    ...scopeOf(configuration, source),
    occurred_at: new Date(request.now).toISOString(),
    correlation_id: storable(request.header("x-request-id").slice(0, 1024)) ?? null,
  };
  // Some senders repeat the address that they call, as GitHub's ping does, and events are read by more than admins.
  const keys = keysOf(source);
  const keyless = (text = ""): string => text.replace(keys, "[key]");

  return read.map((event) => {
    const data = keyless(event.data ?? body.data);
    refuseIfTooDeep(data);
    const [title, message, link] = [event.title, event.message, event.link].map(keyless);
    const type = typeOf(source, event);
    const stated =
      event.level ?? levelNamed(request.query.get("level")) ?? (namesFailure(type) ? "problem" : undefined);
    const level = stated ?? (isFreeText ? usualLevel(source) : undefined);
    // A spread at the start would give each event a shape of its own, which slows all that reads it.
    return {
      event_id: event.id ? eventId(source, event.id) : randomUUID(),
      source: JSON.stringify({
        app: source.name,
        kind: source.kind,
        // Receivers see it even in the minimal form, so it must name nothing.
        alert: event.about && hash("sha256", source.id + event.about, "base64url").slice(0, 16),
        ends: raised(source, event.ends),
        unrated: (isFreeText && !level) || undefined,
      }),
      type,
      data,
      ...shared,
      ...readWording({
        title: title || `${source.name}: ${firstLine(message || gistOf(event, data)) ?? "a message with no text"}`,
        message,
        level: raised(source, level),
        link,
      }),
    };
  });
}

/** Finds each key that the source has had, in any letter case, as mail may write it. */
function keysOf(source: Source): RegExp {
  const keys = [source, ...source.old_keys].map(({ key }) => key.replace(/\W/g, "\\$&"));
  return new RegExp(keys.join("|"), "gi");
}

/** Of free text that states no level. A device sends mail when something is wrong, and seldom otherwise. */
function usualLevel({ level, kind }: Source): EventLevel | undefined {
  return level ?? (kind === "mail" ? "problem" : undefined);
}

/** All the bad news of an urgent source is urgent. */
function raised(source: Source, level: EventLevel | undefined): EventLevel | undefined {
  return level === "problem" && source.level === "urgent" ? "urgent" : level;
}

/** Words for the title of an event that has no title and no message. */
function gistOf({ type }: SenderEvent, data: string): string | undefined {
  const fields = JSON.parse(data);
  return tellingWords(fields) ?? (type ? inWords(type) : firstValues(fields));
}

function typeOf({ name }: Source, { type = "" }: SenderEvent): string {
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

const CAME_SINCE = "select from events where event_id = :id and occurred_at > :since";

/**
 * The id under which `content` is a duplicate for an hour. It ends in the number of the hour, or of the hour before if
 * the same came less than an hour ago.
 */
export async function idWithinAnHour(ctx: Context, source: Source, content: string, now: number): Promise<string> {
  const hour = Math.floor(now / HOUR_MS);
  const earlier = `${content}.${hour - 1}`;
  const recent = await ctx.db.sql(CAME_SINCE, { id: eventId(source, earlier), since: new Date(now - HOUR_MS) });
  return recent.length > 0 ? earlier : `${content}.${hour}`;
}

function scopeOf(configuration: Configuration, { scope }: Source): ReadScope {
  const { pair, account } = subjectAt(scope);
  return readScope({ pair_id: pair, pair_label: pairAt(configuration, scope)?.label, account: { ...account } });
}

/** The event around `data` is level 1. `splitBody` has the same limit, but is several times slower at it. */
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
