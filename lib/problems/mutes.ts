import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import { accountScope, pairScope, type Scope, type Subject } from "@/lib/events/scope";

/** All that a mute names must match. */
export interface MuteTerms {
  problem_id?: number | null;
  source_id?: string | null;
  scope?: Scope | null;
  /** A target's name, at any level. */
  target?: string | null;
  text?: string | null;
}

export interface Mute extends MuteTerms {
  id: number;
  /** In epoch milliseconds. */
  until: number;
}

/** A problem, or an event that is about none. */
export interface Mutable {
  problem_id?: number | null;
  source_id?: string | null;
  watch_id?: string | null;
  subject: Subject;
  title: string;
}

/** Without `target`, a mute that names one does not match. */
export function muteMatches(mute: MuteTerms, what: Mutable, configuration: Configuration, target?: string): boolean {
  return (
    (!mute.problem_id || mute.problem_id === what.problem_id) &&
    (!mute.source_id || mute.source_id === what.source_id) &&
    (!mute.target || mute.target === target) &&
    (!mute.scope || isWithin(what.subject, mute.scope)) &&
    (!mute.text || asWord(mute.text).test(namesOf(what, configuration)))
  );
}

/** When the last mute that matches ends, or 0. */
export function mutedUntil(mutes: Mute[], what: Mutable, configuration: Configuration, target?: string): number {
  return Math.max(
    0,
    ...mutes.filter((mute) => muteMatches(mute, what, configuration, target)).map(({ until }) => until),
  );
}

function isWithin({ pair, account }: Subject, scope: Scope): boolean {
  return scope === "global" || (!!pair && scope === pairScope(pair)) || (!!account && scope === accountScope(account));
}

/** `srv1` is found in `srv1:9100`, and in neither `srv10` nor `srv1-db`. */
function asWord(text: string): RegExp {
  const literal = text.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_-])${literal}(?![\\p{L}\\p{N}_-])`, "iu");
}

function namesOf({ title, source_id, watch_id, subject }: Mutable, configuration: Configuration): string {
  const source = [...configuration.sources.values()].find(({ id }) => id === source_id);
  const watch = configuration.watches.get(watch_id ?? "");
  const pair = [subject.pair, configuredLabel(configuration, subject.pair)];
  return [title, source?.name, watch?.settings.name, ...pair].join("\n").normalize();
}
