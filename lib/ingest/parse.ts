import { randomUUID } from "node:crypto";
import { visit } from "jsonc-parser";
import { storable } from "@/lib/base/encoding";
import { type FieldError, invalid, TierhookError } from "@/lib/base/errors";
import { jsonMistake } from "@/lib/base/validate";
import type { IncomingEvent, Sighting } from "@/lib/events/event";
import { memberText } from "@/lib/events/json-text";
import type { Subject } from "@/lib/events/scope";
import { readWording, WORDING } from "@/lib/events/wording";
import { MAX_EVENTS, MAX_NESTING } from "./limits";
import { checkedSchema, eventSchema, type IncomingScope } from "./schemas";

const MEMBERS: ReadonlySet<string> = new Set(Object.keys(eventSchema.shape));
const MOST_ERRORS = 20;

/** By their text. A producer sends the same few scopes over and over, and this nearly halves the time to parse an event. */
const knownScopes = new Map<string, ReadScope>();
const MOST_SCOPES = 2000;
const LONGEST_KNOWN_SCOPE = 2000;

/** Reads one event or an array of them. Refuses all if one is wrong; an error's path then begins with its index. */
export function parseEvents(text: string, now: number, requestId?: string): IncomingEvent[] {
  const { isArray, events } = splitBody(text);
  const parsed: IncomingEvent[] = [];
  const errors: FieldError[] = [];
  for (const [index, members] of events.entries()) {
    const scopeText = members.get("scope") ?? "{}";
    const known = knownScopes.get(scopeText);
    const values = outline(members, known === undefined);
    const result = checkedSchema.safeParse(values);
    if (!result.success) {
      for (const { path, message } of result.error.issues) {
        errors.push({ path: (isArray ? [index, ...path] : path).join("."), message });
      }
      if (errors.length >= MOST_ERRORS) break;
      continue;
    }
    const fields = result.data;
    const scope = known ?? cacheScope(scopeText, readScope(fields.scope ?? {}));
    // A spread would give each event a shape of its own, which slows all that reads it.
    const event: IncomingEvent = {
      event_id: fields.event_id || randomUUID(),
      type: fields.event,
      occurred_at: fields.occurred_at ?? new Date(now).toISOString(),
      correlation_id: storable(fields.correlation_id || requestId) ?? null,
      source: (fields.source && members.get("source")) || "{}",
      data: (fields.data && members.get("data")) || "{}",
      scope: scope.scope,
      subject: subjectOf(fields.event, scope.subject, members.get("data")),
      pair_label: scope.pair_label,
      local_path: scope.local_path,
      remote_folder_id: scope.remote_folder_id,
    };
    parsed.push(WORDING.some((name) => members.has(name)) ? Object.assign(event, readWording(values)) : event);
  }
  if (errors.length > 0) throw invalid(errors);
  return parsed;
}

function cacheScope(text: string, scope: ReadScope): ReadScope {
  if (knownScopes.size >= MOST_SCOPES) knownScopes.clear();
  // A copy, because a slice keeps the whole body that it was cut from in memory.
  if (text.length <= LONGEST_KNOWN_SCOPE) knownScopes.set(structuredClone(text), scope);
  return scope;
}

/** The members as values. Only a new `scope` is looked into; of any other object or array, its kind is enough. */
function outline(members: MemberTexts, withScope: boolean): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, json] of members) {
    if (name === "scope") values.scope = withScope ? JSON.parse(json) : undefined;
    else if (json[0] === "[") values[name] = [];
    else values[name] = json[0] === "{" ? {} : JSON.parse(json);
  }
  return values;
}

/** The daemon's `activity.*` events have an empty scope, and name their account in `data`. */
function subjectOf(type: string, subject: Subject, data: string | undefined): Subject {
  if (!type.startsWith("activity.") || subject.account || subject.pair || !data) return subject;
  const named: unknown = JSON.parse(memberText(data, "account_id") ?? "null");
  const email = typeof named === "string" && named.length <= 320 && storable(named);
  return email ? { pair: null, account: { provider: "", email } } : subject;
}

/** What an event's `scope` comes to: the JSON that is sent on, and what routing and the records take from it. */
export type ReadScope = Omit<Sighting, "type"> & { scope: string };

export function readScope(incoming: IncomingScope): ReadScope {
  const scope = withoutEmpty(incoming);
  const { account } = scope;
  return {
    scope: JSON.stringify(scope),
    subject: {
      pair: storable(scope.pair_id) ?? null,
      account: account ? { provider: storable(account.provider) ?? "", email: storable(account.email) ?? "" } : null,
    },
    pair_label: storable(scope.pair_label),
    local_path: storable(scope.local_path),
    remote_folder_id: storable(scope.remote_folder_id),
  };
}

/** Empty means absent, and an account without an email is none. */
function withoutEmpty(scope: IncomingScope): IncomingScope {
  const filled = <Value extends object>(value: Value): Value =>
    Object.fromEntries(Object.entries(value).filter(([, member]) => (member ?? "") !== "")) as Value;
  return filled({ ...scope, account: scope.account?.email ? filled(scope.account) : undefined });
}

/** An event's members, each as the JSON text that came in. */
type MemberTexts = Map<string, string>;

interface SplitBody {
  isArray: boolean;
  events: MemberTexts[];
}

/**
 * Checks that a body is one event or an array of them, and cuts out the `MEMBERS` of each.
 * It builds no values, so nothing is damaged, and it stops at the first thing past a limit.
 */
function splitBody(text: string): SplitBody {
  const body: SplitBody = { isArray: false, events: [] };
  let members: MemberTexts;
  /** Counted from the event: 1 is directly inside it. */
  let depth = 0;
  let name = "";
  let start = 0;

  function refuse(index: number, message: string): never {
    throw invalid([{ path: body.isArray ? String(index) : "", message }]);
  }
  function refuseNonObject(): never {
    refuse(body.events.length, 'An event is a JSON object, such as {"event": "sync.completed"}.');
  }
  function enter(offset: number): void {
    if (depth === 1) start = offset;
    if (++depth > MAX_NESTING) {
      refuse(body.events.length - 1, `The event is nested deeper than the limit of ${MAX_NESTING} levels.`);
    }
  }
  function leave(offset: number): void {
    if (--depth === 1 && MEMBERS.has(name)) members.set(name, text.slice(start, offset + 1));
  }

  visit(
    text,
    {
      onObjectBegin(offset) {
        if (depth === 0) {
          if (body.events.length === MAX_EVENTS) {
            throw invalid([{ path: "", message: "The array is over the limit of 1,000 events. Send it in parts." }]);
          }
          members = new Map();
          body.events.push(members);
        }
        enter(offset);
      },
      onArrayBegin(offset) {
        if (depth > 0) enter(offset);
        else if (body.isArray) refuseNonObject();
        else body.isArray = true;
      },
      onObjectProperty(property) {
        if (depth === 1) name = property;
      },
      onLiteralValue(_value, offset, length) {
        if (depth === 0) refuseNonObject();
        if (depth === 1 && MEMBERS.has(name)) members.set(name, text.slice(offset, offset + length));
      },
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, offset, _length, line, column) {
        const isSecondEvent = depth === 0 && text[offset] === "{" && !body.isArray;
        const hint = isSecondEvent ? " Send several events as one JSON array." : "";
        throw new TierhookError(
          "malformed_body",
          `The body is not valid JSON: ${jsonMistake(code, line, column)}.${hint}`,
        );
      },
    },
    { disallowComments: true },
  );
  return body;
}
