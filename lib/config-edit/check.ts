import { networkInterfaces } from "node:os";
import { isDeepStrictEqual } from "node:util";
import type { FieldError } from "@/lib/base/errors";
import { getOrAdd, memoize } from "@/lib/base/memoize";
import type { Settings } from "@/lib/base/settings";
import { originOf, parseUrl } from "@/lib/base/url";
import { nearest } from "@/lib/base/validate";
import { allowsPrivateAddresses, type Configuration } from "@/lib/config/configuration";
import { goneKeys } from "@/lib/config/edits";
import type { EffectiveTarget } from "@/lib/config/fields";
import { holdingProblems } from "@/lib/config/person";
import { type Rejected, type Resolution, type ResolvedTarget, resolutionOf, resolve } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { payloadProblems } from "@/lib/payload/check-target";
import { egressProblems, linkedKeyProblems, targetProblems } from "@/lib/transport/check-target";
import { withinTime } from "@/lib/transport/deadline";
import { resolveHost } from "@/lib/transport/dial";
import type { EditFault } from "./faults";

/** A target that a level shapes, and that the change makes different there. */
export interface Touched {
  scope: Scope;
  outcome: ResolvedTarget;
  /** The same target one level up, and here before the change. What was wrong there is not this level's doing. */
  precedents: ResolvedTarget[];
}

/** What is wrong with the levels of `after` as a whole, and was not before. Without settings: only their structure. */
export function faultsOfChange(before: Configuration, after: Configuration, settings?: Settings): EditFault[] {
  const faults = memoize((outcome: ResolvedTarget) => faultsOf(outcome, settings));
  const isOld = (fault: FieldError, { target }: ResolvedTarget, precedent: ResolvedTarget): boolean =>
    isDeepStrictEqual(target[fieldOf(fault)], precedent.target[fieldOf(fault)]) &&
    faults(precedent).some((other) => isDeepStrictEqual(other, fault));

  const structural = [...after.blocks.keys()].flatMap((scope) => {
    const resolution = resolutionOf(after, scope);
    return resolution.rejected.filter((entry) => entry.scope === scope).map((entry) => rejection(entry, resolution));
  });
  // Deleting a source removes its patterns, and may leave a target with no events. That must not refuse the deletion.
  const lostSource = goneKeys(before.sources, after.sources).length > 0;
  const effective = touchedBy(before, after).flatMap(({ scope, outcome, precedents }) =>
    faults(outcome)
      .filter((fault) => !(lostSource && fault.path === "events"))
      .filter((fault) => !precedents.some((precedent) => isOld(fault, outcome, precedent)))
      .map((fault) => placed(after, scope, outcome.target, fault)),
  );
  return [...structural, ...effective];
}

const OWN_INGEST: FieldError = {
  path: "url",
  message: "This is where Tierhook itself takes events in, so each would come straight back. Give the receiver's URL.",
};

/** Only addresses and key files that are new to a target are looked up, so no other edit depends on a receiver's DNS. */
export async function egressFaultsOfChange(
  before: Configuration,
  after: Configuration,
  settings: Settings,
  reachedAt?: string | null,
): Promise<EditFault[]> {
  // A thousand targets on one host need one lookup.
  const lookups = new Map<string, Promise<FieldError[]>>();
  const addressFaults = async (target: EffectiveTarget): Promise<FieldError[]> => {
    if (await isOwnIngest(target.url, settings, reachedAt)) return [OWN_INGEST];
    const key = `${target.allow_private_network} ${addressesOf(target).map(originOf)}`;
    return getOrAdd(lookups, key, () => egressProblems(target, settings, allowsPrivateAddresses(after)));
  };
  const found = touchedBy(before, after).map(async ({ scope, outcome: { target }, precedents }) => {
    const isNew = (partOf: (one: EffectiveTarget) => unknown): boolean =>
      !precedents.some((precedent) => isDeepStrictEqual(partOf(precedent.target), partOf(target)));
    const ofAddress = target.url && isNew(addressesOf) ? await addressFaults(target) : [];
    const ofKey = isNew(({ auth }) => auth) ? await linkedKeyProblems(target, settings) : [];
    return [...ofAddress, ...ofKey].map((fault) => placed(after, scope, target, fault));
  });
  return (await Promise.all(found)).flat();
}

const LOOKUP_PATIENCE_MS = 2000;

/**
 * Whether the URL is this installation's mail port, or its `POST /api/events`: on this machine at its port, at its public URL, or under
 * `reachedAt`, the `Host` of the request that asks, which is how the name of a proxy in front is known.
 */
async function isOwnIngest(url: string, settings: Settings, reachedAt?: string | null): Promise<boolean> {
  const destination = parseUrl(url);
  if ("problem" in destination) return false;
  const publicUrl = settings.TIERHOOK_PUBLIC_URL ?? "";
  if (/^smtps?:/i.test(url) && destination.port === settings.TIERHOOK_MAIL_PORT) {
    return destination.host === URL.parse(publicUrl)?.hostname || isThisMachine(destination.host);
  }
  if (!isIngestPath(url)) return false;
  if (destination.origin === originOf(publicUrl)) return true;
  const asked = parseUrl(`${destination.secure ? "https" : "http"}://${reachedAt ?? ""}`);
  if (!("problem" in asked) && asked.port === destination.port) {
    if (asked.host === destination.host) return true;
    // At the usual ports a proxy serves many names, and another may be another installation.
    const isDirect = ![80, 443].includes(asked.port) && (await isThisMachine(asked.host));
    if (isDirect) return isThisMachine(destination.host);
  }
  return destination.port === settings.PORT && isThisMachine(destination.host);
}

export function isIngestPath(url: string): boolean {
  return /^https?:\/\/[^/?#]+\/api\/events\/?([?#]|$)/i.test(url);
}

async function isThisMachine(host: string): Promise<boolean> {
  const found = await withinTime(resolveHost(host), LOOKUP_PATIENCE_MS, "dns_failed").catch(() => []);
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address));
  return found.some(({ address }) => /^(::ffff:)?127\./.test(address) || [...own, "0.0.0.0", "::"].includes(address));
}

export function addressesOf({ url, auth }: EffectiveTarget): string[] {
  return auth.mode === "oauth2" ? [url, auth.token_url] : [url];
}

export function touchedBy(before: Configuration, after: Configuration): Touched[] {
  const touched: Touched[] = [];
  for (const scope of after.blocks.keys()) {
    const now = resolutionOf(after, scope);
    const earlier = resolutionOf(before, scope);
    if (now === earlier) continue;
    const above = resolve(now.levels.slice(0, -1));
    for (const [name, outcome] of now.outcomes) {
      const precedents = [above.outcomes.get(name), earlier.outcomes.get(name)].filter((other) => other !== undefined);
      if (!precedents.some((other) => isSameOutcome(other, outcome))) touched.push({ scope, outcome, precedents });
    }
  }
  return touched;
}

function isSameOutcome(one: ResolvedTarget, other: ResolvedTarget): boolean {
  return isDeepStrictEqual(one.target, other.target) && one.dropped?.reason === other.dropped?.reason;
}

function faultsOf({ target, dropped }: ResolvedTarget, settings?: Settings): FieldError[] {
  const faults = settings ? [...targetProblems(target, settings), ...payloadProblems(target)] : [];
  faults.push(...holdingProblems(target));
  // A disabled target may be incomplete, but what it does set has to be right.
  if (dropped?.cause === "disabled") return faults.filter((fault) => target.sources[fieldOf(fault)] !== "default");
  const missing: FieldError[] = [];
  if (!target.url && !target.url_env)
    missing.push({ path: "url", message: "It would fire with no URL. Set one, or disable the target." });
  if (target.events.length === 0) {
    missing.push({ path: "events", message: "It would fire with no events. Name some, or disable the target." });
  }
  return [...missing, ...faults.filter((fault) => target.url || fieldOf(fault) !== "url")];
}

function fieldOf({ path }: FieldError): keyof EffectiveTarget {
  return path.split(".")[0] as keyof EffectiveTarget;
}

/** Points at the target's entry in the scope's block, or else at the part of the block that reached the target. */
function placed(after: Configuration, scope: Scope, target: EffectiveTarget, fault: FieldError): EditFault {
  const { name } = target;
  const { message, path } = fault;
  const { targets = [], defaults } = after.blocks.get(scope) ?? {};
  const index = targets.findIndex((entry) => entry.name === name);
  const fromDefaults = target.sources[fieldOf(fault)] === scope && defaults && fieldOf(fault) in defaults;
  if (fromDefaults && !(fieldOf(fault) in (targets[index] ?? {}))) {
    return { scope, name, field: `defaults.${path}`, message };
  }
  if (index >= 0) return { scope, name, index, field: path === "url" && target.url_env ? "url_env" : path, message };
  return { scope, name, field: defaults ? "defaults" : "enabled", message: `This affects its ${path}. ${message}` };
}

function rejection({ scope, index, name, cause, reason }: Rejected, { outcomes }: Resolution): EditFault {
  const about = { scope, name, index };
  if (cause === "repeated") {
    return { ...about, field: "name", message: "This block lists the name twice. Merge the two, or rename one." };
  }
  if (cause === "redefined") {
    const both = `The name is ${reason}.`;
    const message = `${both} Remove define to override it, or choose another name.`;
    return { ...about, field: "define", message, fromAbove: both };
  }
  const inherited = [...outcomes.values()].filter(({ target }) => target.sources.name !== scope);
  const names = inherited.slice(0, 100).map(({ target }) => target.name);
  const hint = names.length > 0 ? `, or use an inherited name such as "${nearest(name, names)}"` : "";
  const message = `No higher level has this name. Set define = true to add it${hint}.`;
  return { ...about, field: "define", message, fromAbove: "It overrides a target that it would no longer inherit." };
}
