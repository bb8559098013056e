// What a change costs, and what in it may be a mistake. Both come from comparing what resolves before and after.

import { plural } from "@/lib/base/counts";
import type { Sql } from "@/lib/base/db/sql";
import { getOrAdd, memoize } from "@/lib/base/memoize";
import { originOf } from "@/lib/base/url";
import { type Configuration, hasScope, labelOf, pairAt, scopesOf } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, type CredentialField, secretNameOf } from "@/lib/config/credentials";
import { changedKeys, entriesAt, entryAt } from "@/lib/config/edits";
import { type EffectiveTarget, FIELDS, isOfUse, type Target } from "@/lib/config/fields";
import { knownAt, type Lacks, neverMeets } from "@/lib/config/holds";
import { formatAt } from "@/lib/config/mask";
import { type Resolution, type ResolvedTarget, resolutionOf } from "@/lib/config/resolve";
import { routeType } from "@/lib/config/route-event";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { wants } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import { clausesFor } from "@/lib/payload/condition";
import { maskUrl } from "@/lib/payload/url-secrets";
import { addressesOf, isIngestPath, type Touched, touchedBy } from "./check";
import { MOST_FAULTS } from "./faults";
import { readLacks } from "./lacks";

const AND = new Intl.ListFormat("en-GB");

/** "a, b, c and 4 more". */
export function fewOf(names: string[]): string {
  return AND.format(names.length > 6 ? [...names.slice(0, 5), `${names.length - 5} more`] : names);
}

export async function cautionsOf(sql: Sql, before: Configuration, after: Configuration): Promise<string[]> {
  const ofCredentials = touchedBy(before, after)
    .filter(({ outcome }) => !outcome.dropped)
    .flatMap((touched) => {
      const { target } = touched.outcome;
      const [carried, left] = [carriedAlong(touched), leftBehind(touched)];
      const sends = `"${target.name}" at ${labelOf(after, touched.scope)} will send`;
      return [
        carried.length > 0 &&
          `${sends} ${AND.format(carried)}, given for another host, to ${hostsOf(target).join(" and ")}.`,
        left.length > 0 && `${sends} to ${hostsOf(target)[0]} without ${AND.format(left)} given for that host.`,
      ].filter((caution) => caution !== false);
    });
  const ofAlerts = untold(before, after, await readLacks(sql));
  return [...ofAlerts, ...ofCredentials, ...removedSecrets(before, after)].slice(0, MOST_FAULTS);
}

/** Only what the change brings about, so that a deliberate setting is remarked on once. */
export function warningsOf(before: Configuration, after: Configuration): string[] {
  const warnings = touchedBy(before, after).flatMap(({ scope, outcome, precedents }) => {
    const known = precedents.flatMap((precedent) => doubtsAbout(precedent, scope));
    return doubtsAbout(outcome, scope)
      .filter((doubt) => !known.includes(doubt))
      .map((doubt) => `At ${labelOf(after, scope)}, "${outcome.target.name}" ${doubt}`);
  });
  return warnings.slice(0, MOST_FAULTS);
}

function doubtsAbout({ target, dropped }: ResolvedTarget, scope: Scope): string[] {
  const { sources, max_attempts, breaker_threshold } = target;
  if (dropped) {
    const isInVain = [sources.url, sources.events].includes(scope) && dropped.reason !== `disabled at ${scope}`;
    const remedy = dropped.cause === "disabled" ? " Set enabled = true here to switch it on." : "";
    return isInVain ? [`never fires: ${dropped.reason}.${remedy}`] : [];
  }
  const skipsCondition = ({ own, type }: (typeof CATALOGUE)[number]): boolean =>
    own && wants(target, type) && clausesFor(target, type).length === 0;
  return [
    max_attempts <= breaker_threshold &&
      `gives a delivery up after ${plural(max_attempts, "attempt")}, before its breaker would keep it through an outage. ` +
        `Set max_attempts above breaker_threshold, which is ${breaker_threshold}.`,
    target.when !== undefined &&
      !target.when_events &&
      CATALOGUE.some(skipsCondition) &&
      "gets Tierhook's own events whatever its condition says. To test those too, set when_events to **.",
    isIngestPath(target.url) && "sends to /api/events. If that is this Tierhook, its events come straight back.",
  ].filter((doubt) => doubt !== false);
}

/** The alerts that some target got, and none will. */
function untold(before: Configuration, after: Configuration, lacks: Lacks): string[] {
  // Pairs share the resolutions that they inherit, so only a condition on the pair has to be asked for each of them.
  const hearersIn = memoize((_resolution: Resolution) => new Map<string, EffectiveTarget[]>());
  const isTold = (configuration: Configuration, scope: Scope, type: string): boolean => {
    const hearers = getOrAdd(hearersIn(resolutionOf(configuration, scope)), type, () => {
      const { targets } = routeType(configuration, scope, { type, level: "problem" });
      return targets.filter((target) => lacks(target).length === 0 && !neverMeets(target, type));
    });
    if (hearers.some(({ when }) => !when?.includes("scope.pair_"))) return true;
    const known = knownAt(configuration, scope, type);
    return hearers.some((target) => !neverMeets(target, type, known));
  };
  const isLost = (scope: Scope, type: string): boolean => !isTold(after, scope, type) && isTold(before, scope, type);

  const alerts = CATALOGUE.filter(({ priority, own }) => priority && !own).map(({ type }) => type);
  const places = new Map<string, string[]>();
  for (const scope of scopesOf(after).filter((one) => hasScope(before, one))) {
    const isSamePair = pairAt(before, scope) === pairAt(after, scope);
    if (isSamePair && resolutionOf(before, scope) === resolutionOf(after, scope)) continue;
    const lost = AND.format(alerts.filter((type) => isLost(scope, type)));
    if (lost) getOrAdd(places, lost, () => []).push(labelOf(after, scope));
  }

  const senders = [
    ...[...after.sources.values()]
      .filter(({ name, scope }) => before.sources.has(name) && isLost(scope, `${name}.failed`))
      .map(({ name }) => name),
    ...(isLost("global", "tierhook.target.down") ? ["Tierhook itself"] : []),
    ...(after.watches.size > 0 && isLost("global", "tierhook.watch.missed") ? ["the watches"] : []),
  ];
  return [
    ...[...places].map(([types, labels]) => `Nobody will be told of ${types} any more, at ${fewOf(labels)}.`),
    ...(senders.length > 0 ? [`Nobody will be told of a problem from ${fewOf(senders)} any more.`] : []),
  ];
}

/** The credentials and headers that go to a host for which they were not given. */
export function carriedAlong({ outcome: { target }, precedents }: Touched): string[] {
  const isCarried = (secretIn: (one: EffectiveTarget) => unknown): boolean => {
    const givers = precedents
      .map((one) => one.target)
      .filter((one) => (one.url || one.url_env) && secretIn(one) === secretIn(target));
    const isKnownTo = (giver: EffectiveTarget): boolean =>
      hostsOf(target).every((host) => hostsOf(giver).includes(host));
    return secretIn(target) !== undefined && givers.length > 0 && !givers.some(isKnownTo);
  };
  const fields = credentialsInUse(target).filter((field) => isCarried((one) => secretOf(one, field)));
  const headers = Object.keys(isOfUse("headers", target.url) ? target.headers : {}).filter((name) =>
    isCarried((one) => one.headers[name]),
  );
  return [...fields.map(wordsFor), ...headers.map((name) => `the header ${name}`)];
}

/** The credentials that the target's host has been given, from here or from the level above, and no longer gets. */
function leftBehind({ outcome: { target }, precedents }: Touched): string[] {
  const atHost = precedents.findLast((one) => hostsOf(one.target)[0] === hostsOf(target)[0])?.target;
  return credentialsInUse(target)
    .filter((field) => !secretOf(target, field) && atHost && secretOf(atHost, field))
    .map(wordsFor);
}

function credentialsInUse({ url }: EffectiveTarget): CredentialField[] {
  return CREDENTIAL_FIELDS.filter((field) => isOfUse(field, url));
}

export function wordsFor(field: CredentialField): string {
  return `the ${FIELDS[field].label.toLowerCase()}`;
}

export function hostsOf(target: EffectiveTarget): string[] {
  return addressesOf(target).map((url) => originOf(url) || `the URL in ${target.url_env}`);
}

/** A credential's secret, or where it is read from. */
function secretOf(target: Target, field: CredentialField): unknown {
  const credential: Record<string, unknown> = target[field] ?? {};
  const name = secretNameOf(field, credential);
  return name && (credential[name] ?? credential[`${name}_env`] ?? credential.key_file);
}

/** No export holds a stored secret, so Tierhook cannot give one back. */
function removedSecrets(before: Configuration, after: Configuration): string[] {
  return changedKeys(before.blocks, after.blocks).flatMap((scope) =>
    entriesAt(before, scope).flatMap((was) => {
      const { name } = was;
      const is = entryAt(after, scope, name) ?? { name };
      const staying = is.url === was.url ? [IN_URL] : [];
      staying.push(...storedSecrets(is, formatAt(after, scope, name)));
      const where = `"${name}" at ${labelOf(before, scope)}`;
      return storedSecrets(was, formatAt(before, scope, name))
        .filter((secret) => !staying.includes(secret))
        .map((secret) => `The stored ${secret} of ${where} will be removed. No export holds it.`);
    }),
  );
}

const IN_URL = "secret in the URL";

function storedSecrets(target: Target, format: string | undefined): string[] {
  const inCredentials = CREDENTIAL_FIELDS.flatMap((field) => {
    const name = secretNameOf(field, target[field] ?? {});
    return name && Reflect.get(target[field] ?? {}, name) ? [`${field}.${name}`] : [];
  });
  return target.url && maskUrl(target.url, format) !== target.url ? [...inCredentials, IN_URL] : inCredentials;
}
