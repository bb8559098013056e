import { getOrAdd, rememberLast } from "@/lib/base/memoize";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import { belowLevel, hasUsualLevel } from "@/lib/events/level";
import { covers, prefixOf, reaches, wants } from "@/lib/events/patterns";
import { type AccountRef, type Scope, type Subject, subjectAt } from "@/lib/events/scope";
import type { EventLevel } from "@/lib/events/wording";
import { type Configuration, isOfSource, perConfiguration } from "./configuration";
import type { EffectiveTarget } from "./fields";
import { isForPerson } from "./person";
import { placeOf, placeOfEvent } from "./place";
import { type Resolution, resolveLevels } from "./resolve";

export interface EventRoute {
  /** The account it was routed under, the email in lower case. */
  account: AccountRef | null;
  targets: EffectiveTarget[];
  passed_over: { name: string; reason: string }[];
  /** Those of `passed_over` that would take it, if their `events` covered it. */
  unasked: EffectiveTarget[];
  notes: string[];
}

/** Types that are about one pair, whether or not the producer says which. */
const ABOUT_A_PAIR = ["sync.*", "file.*", "conflict.*", "deletion.*", "transfer.*", "pair.*"];

/** Producers can invent any number of types and pairs, so the cache of routes needs a limit. */
const MOST_ROUTES = 20_000;

const routesOf = perConfiguration(() => new Map<string, EventRoute>());

/** Who gets an event of this type about this subject; `eventSeq` is a stored one's. A target's `when` is not applied. */
export function routeEvent(
  configuration: Configuration,
  type: string,
  subject: Subject,
  eventSeq?: number,
): EventRoute {
  return cachedRoute(configuration, type, subject, isOfSource(configuration, type, eventSeq));
}

/** A lane's deliveries come in runs with one subject, and only the first of a run needs its key made. */
const cachedRoute = rememberLast(
  (configuration: Configuration, type: string, subject: Subject, ofSource: boolean): EventRoute => {
    const routes = routesOf(configuration);
    const key = `${ofSource}\0${type}\0${subject.pair ?? ""}\0${subject.account?.provider ?? ""}\0${subject.account?.email ?? ""}`;
    if (routes.size >= MOST_ROUTES) routes.clear();
    return getOrAdd(routes, key, () => findRoute(configuration, type, subject, ofSource));
  },
);

/** A type of event, and its level where that is known. */
export interface Asked {
  type: string;
  level?: EventLevel;
}

/** Who would get a usual event of this type. `holdsOn` says for whom that depends on the event itself. */
export function routeType(configuration: Configuration, scope: Scope, { type, level }: Asked): EventRoute {
  const route = routeEvent(configuration, type, subjectAt(scope));
  const typical: EventRoute = { ...route, targets: [], passed_over: [...route.passed_over] };
  for (const target of route.targets) {
    const reason = (level || hasUsualLevel(type)) && belowLevel(target.min_level, { type, level }, isForPerson(target));
    if (reason) typical.passed_over.push({ name: target.name, reason });
    else typical.targets.push(target);
  }
  return typical;
}

function findRoute(configuration: Configuration, type: string, subject: Subject, ofSource: boolean): EventRoute {
  const { scopes, account: said, warnings } = placeOfEvent(configuration, subject);
  const account = said && { provider: said.provider, email: said.email.toLowerCase() };
  const route: EventRoute = { account, targets: [], passed_over: [], unasked: [], notes: warnings };
  const mayBeAboutAnyPair = !subject.pair && ABOUT_A_PAIR.some((pattern) => covers(pattern, type));
  const guards = mayBeAboutAnyPair ? guardedBelow(configuration).get(scopes.at(-1) as Scope) : undefined;
  for (const [name, { target, dropped }] of outcomesFor(configuration, scopes, type)) {
    const guard = guards?.get(name);
    if (dropped || !wants(target, type, ofSource)) {
      route.passed_over.push({ name, reason: dropped?.reason ?? whyUnwanted(target, type, ofSource) });
      if (!dropped || dropped.cause === "events") route.unasked.push(target);
    } else if (guard && target.include_paths) {
      route.targets.push({ ...target, include_paths: false, sources: { ...target.sources, include_paths: guard } });
      route.notes.push(
        `The producer named no pair, so "${name}" gets this event without paths: ${guard} keeps them from it.`,
      );
    } else {
      route.targets.push(target);
    }
  }
  return route;
}

/** For each scope: the targets that some level below it switches off or keeps from paths, and one such level. */
const guardedBelow = perConfiguration((configuration) => {
  const guarded = new Map<Scope, Map<string, Scope>>();
  for (const scope of [...configuration.blocks.keys()].sort()) {
    const { scopes } = placeOf(configuration, scope);
    for (const [name, { target, dropped }] of resolveLevels(configuration, scopes).outcomes) {
      if (!dropped && target.include_paths) continue;
      for (const above of scopes.slice(0, -1)) {
        const names = getOrAdd(guarded, above, () => new Map<string, Scope>());
        if (!names.has(name)) names.set(name, scope);
      }
    }
  }
  return guarded;
});

/** The targets that an event meets. No lower level can keep one of Tierhook's own from a global target; it can only add its own. */
export function outcomesFor(configuration: Configuration, scopes: Scope[], type: string): Resolution["outcomes"] {
  const { outcomes } = resolveLevels(configuration, scopes);
  return isOwn(type) ? new Map([...outcomes, ...resolveLevels(configuration, ["global"]).outcomes]) : outcomes;
}

function whyUnwanted({ events, sources }: EffectiveTarget, type: string, ofSource: boolean): string {
  if (events.some((pattern) => reaches(pattern, type, ofSource)))
    return `${type} is excluded from its events at ${sources.events}`;
  if (ofSource && events.some((pattern) => covers(pattern, type))) {
    return `a source's events need a pattern with its name, such as ${prefixOf(type)}.*`;
  }
  if (events.includes("*")) return "its events have *, which does not cover Tierhook's own";
  return `${type} is not among its events at ${sources.events}`;
}
