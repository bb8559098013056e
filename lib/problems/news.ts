// Which problem an event reports, and which ones it ends.
import { hash } from "node:crypto";
import { rememberLast } from "@/lib/base/memoize";
import type { Configuration } from "@/lib/config/configuration";
import { routeEvent } from "@/lib/config/route-event";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { memberText } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import { prefixOf } from "@/lib/events/patterns";
import { accountScope, pairScope, type Subject } from "@/lib/events/scope";
import type { EventLevel } from "@/lib/events/wording";

export type ProblemLevel = Extract<EventLevel, "problem" | "urgent">;

export interface Ending {
  key: string;
  /** It proves things well only as they stood this long before the event: a sync says nothing of what came after its start. */
  earlierMs?: number;
  /** It ends the problem only if the latest report was of this type. */
  after?: string;
}

export interface News {
  /** A source's id, or else the first word of the event's type. */
  sender: string;
  source_id: string | null;
  /** Absent unless it is bad news. */
  report?: { key: string; level: ProblemLevel; one_off: boolean };
  /** The first is what the event is mainly about. */
  ends: Ending[];
  /** Its level is `good`, so those who heard of its sender's one-offs get it. */
  good: boolean;
  /** Its sender says again and again that an alert fires, with nothing new. */
  restates: boolean;
}

type Scoped = StoredEvent & { subject: Subject };

/** Types that end a problem although their level is not `good`. */
const ENDING_TYPES = new Set(["pair.resumed"]);

/** Nothing for an event that is neither good news nor bad. */
export function newsOf(event: Scoped, configuration: Configuration): News | undefined {
  const level = levelOf(event);
  const isBad = level === "problem" || level === "urgent";
  // Most events stop here, and looking for the word is far cheaper than reading the JSON.
  const saysEnd = event.source.includes('"ends"') && textIn(event.source, "ends") !== undefined;
  if (!isBad && level !== "good" && !saysEnd && !ENDING_TYPES.has(event.type)) return undefined;

  const { job, kind, alert } = marksIn(event.source);
  const jobOfWatch = isOwn(event.type) ? job : undefined;
  const source_id = jobOfWatch ?? configuration.sources.get(prefixOf(event.type))?.id ?? null;
  const sender = source_id ?? (prefixOf(event.type) || event.type);
  const news: News = { sender, source_id, good: level === "good", restates: kind === "alertmanager", ends: [] };
  // A source and Tierhook's own subjects stay the same when their scope is edited.
  const scope = source_id || isOwn(event.type) ? "" : scopeOf(event.subject);
  const isJob = jobOfWatch !== undefined || (source_id !== null && kind === "ping");
  const subjects: Ending[] = [];
  if (isJob) subjects.push({ key: keyOf(news.sender, scope, "job"), after: jobOfWatch && "tierhook.watch.missed" });
  // A job's watch has its own key too: it may have been missed before it became the job's.
  if (alert) subjects.push({ key: alertKey(jobOfWatch ? "tierhook" : sender, scope, alert) });
  if (subjects.length === 0) subjects.push(...daemonSubjects(event, configuration));

  if (!isBad) news.ends = subjects;
  else {
    const key = subjects[0]?.key ?? keyOf(sender, scope, event.type, ...wordsOf(event));
    news.report = { key, level, one_off: subjects.length === 0 };
  }
  return news;
}

// In a storm, one event after another has the same of these.
const alertKey = rememberLast(keyOf);
const marksIn = rememberLast((source: string) => ({
  job: textIn(source, "job"),
  kind: textIn(source, "kind"),
  alert: textIn(source, "alert"),
}));

/** The sync daemon names no subject, so its types say what they are about. */
function daemonSubjects({ type, subject, data }: Scoped, configuration: Configuration): Ending[] {
  const scope = scopeOf(subject);
  const syncing = { key: keyOf("sync", scope) };
  const deletion = { key: keyOf("deletion", scope) };
  const signIn = (): Ending => {
    const { account } = routeEvent(configuration, type, subject);
    return { key: keyOf("account", account ? accountScope(account) : "global") };
  };
  const stop = (email = ""): Ending => ({ key: keyOf("activity", subject.pair, email.toLowerCase()) });

  switch (type) {
    case "sync.failed":
      return [syncing];
    case "sync.completed":
      return [syncing, { ...deletion, earlierMs: 1000 * (Number(textIn(data, "duration_seconds")) || 0) }, signIn()];
    case "deletion.blocked":
    case "pair.resumed":
      return [deletion];
    case "account.auth_failed":
      return [signIn()];
    case "conflict.detected":
    case "conflict.resolved":
      return [{ key: keyOf("conflict", scope, textIn(data, "id") ?? textIn(data, "path")) }];
    case "activity.stopped":
      return [stop(subject.account?.email)];
    case "activity.resumed": {
      // With no account, syncing has resumed for all of them.
      const accounts = subject.account ? [subject.account] : [undefined, ...configuration.accounts.values()];
      return accounts.map((account) => stop(account?.email));
    }
    default:
      return [];
  }
}

function wordsOf({ title, message, data }: StoredEvent): (string | undefined)[] {
  return [title ?? textIn(data, "title"), message ?? textIn(data, "message")];
}

function scopeOf({ pair, account }: Subject): string {
  return pair ? pairScope(pair) : account ? accountScope(account) : "global";
}

export function keyOf(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url").slice(0, 22);
}

/** A member of a JSON object as text, so that the id 7 and the id "7" are one. Nothing if it is null, false or empty. */
export function textIn(json: string, name: string): string | undefined {
  const text = memberText(json, name);
  if (text === undefined || text === "null" || text === "false") return undefined;
  return (text.startsWith('"') ? JSON.parse(text) : text) || undefined;
}
