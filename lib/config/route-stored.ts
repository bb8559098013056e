import { getOrAdd, memoize } from "@/lib/base/memoize";
import { prefixOf } from "@/lib/events/patterns";
import { accountScope, pairScope, type Scope, type Subject } from "@/lib/events/scope";
import { FORMATS } from "@/lib/payload/formats";
import { type Configuration, type DeletedLevel, perConfiguration } from "./configuration";
import { CREDENTIAL_FIELDS } from "./credentials";
import { entryAt } from "./edits";
import type { EffectiveTarget } from "./fields";
import { type EventRoute, routeEvent } from "./route-event";

/** A receiver may tell tenants or topics apart by these, so they decide where an event goes as much as the URL does. */
export const IDENTITY_FIELDS = ["headers", ...CREDENTIAL_FIELDS] as const;

/** One target's delivery of a stored event. */
interface StoredDelivery {
  event_seq: number;
  type: string;
  subject: Subject;
  name: string;
  /** Of the lane that it is in. */
  target_key: string;
  /** A back-fill's: the event has never been queued for this target. */
  isNew?: boolean;
}

type StoredRoute = Pick<EventRoute, "account"> &
  (
    | { target: EffectiveTarget }
    | { target?: undefined; category: "target_disabled" | "target_removed"; reason: string; remedy: string }
  );

/**
 * Where a delivery goes now. Edits reach stored events, deletions do not: an event says no more, and goes nowhere
 * else, than it would if the accounts and pairs that were deleted after it came in were still there.
 */
export function routeStored(configuration: Configuration, delivery: StoredDelivery): StoredRoute {
  const now = routeIn(configuration, delivery);
  if (!now.target) return now;
  let { target } = now;
  const { account } = now;
  const binding = configuration.deleted.filter((level) => binds(level, delivery));
  const isDeleted = (key: string): boolean => binding.some(({ scope }) => key === `${scope}|${delivery.name}`);
  for (const { last_event_seq } of binding) {
    const then = routeIn(asItWas(configuration, last_event_seq), delivery);
    if (!then.target) {
      return { ...then, account, reason: "an account or pair that is now deleted kept it back", remedy: "Discard it." };
    }
    const address = isDeleted(delivery.target_key) ? delivery.target_key : then.target.target_key;
    // Whoever adds the level again, with a URL of its own, has said where its events go.
    if (target.target_key !== address && !isDeleted(target.target_key)) {
      return {
        account,
        category: "target_removed",
        reason: "its address went with a deleted account or pair",
        remedy: "Give that level a URL again and replay, or discard.",
      };
    }
    target = narrowed(target)(then.target);
  }
  if (binding.some((level) => tookIdentity(configuration, level, delivery))) {
    const reason = "its headers or credentials went with a deleted account or pair";
    return { account, category: "target_removed", reason, remedy: "Set them there again and replay, or discard." };
  }
  return { account, target };
}

function routeIn(configuration: Configuration, { event_seq, type, subject, name, isNew }: StoredDelivery): StoredRoute {
  const { account, targets, passed_over, unasked } = routeEvent(configuration, type, subject, event_seq);
  // A source's patterns go or change with its name. What it sent before then still goes where it was queued.
  const isFormer = !isNew && event_seq <= (configuration.formerSources.get(prefixOf(type)) ?? 0);
  const target = (isFormer ? [...targets, ...unasked] : targets).find((one) => one.name === name);
  if (target) return { account, target };
  const reason = passed_over.find((one) => one.name === name)?.reason;
  return reason
    ? { account, category: "target_disabled", reason, remedy: "Switch it on for this event, then replay." }
    : { account, category: "target_removed", reason: "it was removed", remedy: "Add it again and replay, or discard." };
}

function binds({ scope, last_event_seq, block }: DeletedLevel, { event_seq, subject }: StoredDelivery): boolean {
  if (event_seq > last_event_seq) return false;
  // An event that names no pair may be about any, so every level's settings count for it.
  return subject.pair ? isAbout(subject, scope) : Object.keys(block).length > 0;
}

function tookIdentity(configuration: Configuration, { scope, block }: DeletedLevel, delivery: StoredDelivery): boolean {
  const was = block.targets?.find(({ name }) => name === delivery.name);
  const is = entryAt(configuration, scope, delivery.name);
  return isAbout(delivery.subject, scope) && IDENTITY_FIELDS.some((field) => was?.[field] && !is?.[field]);
}

function isAbout({ pair, account }: Subject, scope: Scope): boolean {
  return (pair !== null && scope === pairScope(pair)) || (account !== null && scope === accountScope(account));
}

const pastsOf = perConfiguration(() => new Map<number, Configuration>());

/** Today's configuration, with the levels put back that have been deleted since this event. */
export function asItWas(configuration: Configuration, eventSeq: number): Configuration {
  return getOrAdd(pastsOf(configuration), eventSeq, () => withDeletedSince(configuration, eventSeq));
}

function withDeletedSince(configuration: Configuration, eventSeq: number): Configuration {
  const blocks = new Map(configuration.blocks);
  const accounts = new Map(configuration.accounts);
  const pairs = new Map(configuration.pairs);
  for (const { scope, last_event_seq, record, block } of configuration.deleted.toReversed()) {
    if (last_event_seq < eventSeq) continue;
    blocks.set(scope, block);
    if ("uid" in record) pairs.set(record.uid, record);
    else accounts.set(scope, record);
  }
  return { ...configuration, blocks, accounts, pairs };
}

// Connections and batches are kept per target object, so the same two targets must always give the same object.
const narrowed = memoize((now: EffectiveTarget) => memoize((then: EffectiveTarget) => narrowest(now, then)));

function narrowest(now: EffectiveTarget, then: EffectiveTarget): EffectiveTarget {
  if (now === then) return now;
  return {
    ...now,
    include_paths: now.include_paths && then.include_paths,
    payload_form: then.payload_form === "minimal" ? "minimal" : now.payload_form,
    max_files_per_event: Math.min(now.max_files_per_event, then.max_files_per_event),
    // A template or a message may leave out what the envelope would tell.
    ...(FORMATS[then.format].sends !== "events" && {
      format: then.format,
      template: then.template,
      content_type: then.content_type,
    }),
  };
}
