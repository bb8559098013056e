import { rememberLast } from "@/lib/base/memoize";
import { belowLevel, hasUsualLevel } from "@/lib/events/min-level";
import { covers, prefixOf, reaches, wants } from "@/lib/events/patterns";
import { type AccountRef, accountScope, type Scope, type Subject } from "@/lib/events/scope";
import { type Configuration, isOfSource, perConfiguration } from "./configuration";
import type { EffectiveTarget } from "./fields";
import { accountMeant, accountNamedBy, placeOf, placeOfPair, verdictOn } from "./place";
import { type Resolution, resolutionOf, resolveLevels } from "./resolve";

export interface EventRoute {
  /** The account it was routed under, the email in lower case. */
  account: AccountRef | null;
  targets: EffectiveTarget[];
  passed_over: { name: string; reason: string }[];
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
    let route = routes.get(key);
    if (!route) {
      if (routes.size >= MOST_ROUTES) routes.clear();
      const account = subject.account && accountMeant(configuration, subject.account);
      route = subject.pair
        ? routeForPair(configuration, type, ofSource, subject.pair, account)
        : routeWithoutPair(configuration, type, ofSource, account);
      routes.set(key, route);
    }
    return route;
  },
);

/** Who would get a usual event of this type. `holdsOn` says for whom that depends on the event itself. */
export function routeType(configuration: Configuration, type: string, subject: Subject): EventRoute {
  const route = routeEvent(configuration, type, subject);
  const typical: EventRoute = { ...route, targets: [], passed_over: [...route.passed_over] };
  for (const target of route.targets) {
    const reason = hasUsualLevel(type) && belowLevel(target.min_level, { type });
    if (reason) typical.passed_over.push({ name: target.name, reason });
    else typical.targets.push(target);
  }
  return typical;
}

function routeForPair(
  configuration: Configuration,
  type: string,
  ofSource: boolean,
  uid: string,
  said: AccountRef | null,
): EventRoute {
  const pair = configuration.pairs.get(uid);
  // The pair's record is updated only after routing. If this event will move it to another account, route by that one.
  const named = !pair || (said && verdictOn(configuration, pair, said) === "moves") ? said : accountNamedBy(pair);
  const { scopes, account, warnings } = placeOfPair(configuration, uid, named);
  const chosen = choose(resolveLevels(configuration, scopes), type, ofSource);
  return { account: lowerCase(account ?? named ?? said), ...chosen, notes: warnings };
}

function routeWithoutPair(
  configuration: Configuration,
  type: string,
  ofSource: boolean,
  account: AccountRef | null,
): EventRoute {
  const scope = account ? accountScope(account) : "global";
  const { targets, passed_over } = choose(resolutionOf(configuration, scope), type, ofSource);
  const route: EventRoute = { account: lowerCase(account), targets, passed_over, notes: [] };
  if (!ABOUT_A_PAIR.some((pattern) => covers(pattern, type))) return route;

  const guarded = guardedBelow(configuration).get(scope);
  route.targets = targets.map((target) => {
    const guard = guarded?.get(target.name);
    if (!guard || !target.include_paths) return target;
    route.notes.push(
      `The producer named no pair, so "${target.name}" gets this event without paths: ${guard} keeps them from it.`,
    );
    return { ...target, include_paths: false, sources: { ...target.sources, include_paths: guard } };
  });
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
        const names = guarded.get(above) ?? new Map<string, Scope>();
        if (!names.has(name)) guarded.set(above, names.set(name, scope));
      }
    }
  }
  return guarded;
});

function choose(
  { outcomes }: Resolution,
  type: string,
  ofSource: boolean,
): Pick<EventRoute, "targets" | "passed_over"> {
  const targets: EffectiveTarget[] = [];
  const passed_over: EventRoute["passed_over"] = [];
  for (const [name, { target, dropped }] of outcomes) {
    if (!dropped && wants(target, type, ofSource)) targets.push(target);
    else passed_over.push({ name, reason: dropped?.reason ?? whyUnwanted(target, type, ofSource) });
  }
  return { targets, passed_over };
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

function lowerCase(account: AccountRef | null): AccountRef | null {
  return account && { provider: account.provider, email: account.email.toLowerCase() };
}
