import { randomUUID } from "node:crypto";
import type { z } from "zod";
import type { Sighting } from "@/lib/config/remember";
import { type FieldError, invalid } from "@/lib/errors";
import type { StoredEvent } from "@/lib/events/event";
import { eventSchema, type IncomingScope } from "./schemas";
import { type Members, splitBody } from "./split";

/** An event that has been understood, and is not yet stored. */
export interface IncomingEvent extends StoredEvent, Sighting {
  /** For Tierhook's own events: the key of the target they are about, which never gets them. */
  about?: string;
}

const MEMBERS: ReadonlySet<string> = new Set(Object.keys(eventSchema.shape));
const MOST_ERRORS = 20;

/** Reads one event or an array of them. Refuses all if one is wrong; an error's path then begins with its index. */
export function parseEvents(text: string, now: Date, requestId?: string): IncomingEvent[] {
  const { isArray, events } = splitBody(text, MEMBERS);
  const parsed: IncomingEvent[] = [];
  const errors: FieldError[] = [];
  for (const [index, members] of events.entries()) {
    const result = eventSchema.safeParse(outline(members));
    if (result.success) parsed.push(toEvent(result.data, members, now, requestId));
    for (const { path, message } of result.error?.issues ?? []) {
      errors.push({ path: (isArray ? [index, ...path] : path).join("."), message });
    }
    if (errors.length >= MOST_ERRORS) break;
  }
  if (errors.length > 0) throw invalid(errors);
  return parsed;
}

/** The members as values. Only `scope` is looked into; of any other object or array, its kind is enough. */
function outline(members: Members): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, json] of members) {
    if (json[0] === "[") values[name] = [];
    else values[name] = json[0] === "{" && name !== "scope" ? {} : JSON.parse(json);
  }
  return values;
}

function toEvent(fields: z.output<typeof eventSchema>, members: Members, now: Date, requestId?: string): IncomingEvent {
  const scope = withoutEmpty(fields.scope ?? {});
  const { account } = scope;
  return {
    event_id: fields.event_id || randomUUID(),
    type: fields.event,
    occurred_at: fields.occurred_at ?? now.toISOString(),
    correlation_id: storable(fields.correlation_id || requestId) ?? null,
    source: (fields.source && members.get("source")) || "{}",
    scope: JSON.stringify(scope),
    data: (fields.data && members.get("data")) || "{}",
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

/** A text column holds no \u0000 and no half of a surrogate pair. The JSON that is sent on keeps them. */
function storable(text: string | null | undefined): string | undefined {
  return text ? text.toWellFormed().replaceAll("\0", "\uFFFD") : undefined;
}
