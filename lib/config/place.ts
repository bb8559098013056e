import { getOrAdd } from "@/lib/base/memoize";
import { type AccountRef, accountScope, pairScope, type Scope, type Subject } from "@/lib/events/scope";
import { type Account, type Configuration, isConfigured, type Pair, pairAt, perConfiguration } from "./configuration";

const configuredByEmail = perConfiguration((configuration) => {
  const byEmail = new Map<string, Account[]>();
  for (const [scope, account] of configuration.accounts) {
    const email = account.email.toLowerCase();
    if (isConfigured(configuration, scope, account)) getOrAdd(byEmail, email, () => []).push(account);
  }
  return byEmail;
});

/**
 * The accounts that a pair could mean by `named`. With several, it uses none. Configured accounts come first,
 * so that discovering an account never takes a pair away from the one whose settings it has.
 */
function accountsServing(configuration: Configuration, named: AccountRef): Account[] {
  const exact = configuration.accounts.get(accountScope(named));
  const configured = configuredByEmail(configuration).get(named.email.toLowerCase()) ?? [];
  return exact && (configured.length === 0 || configured.includes(exact)) ? [exact] : configured;
}

/** The account that an event is about. An email without a provider means the one account that has it. */
export function accountMeant(configuration: Configuration, said: AccountRef): AccountRef {
  if (said.provider) return said;
  const serving = accountsServing(configuration, said);
  const isNamed = ({ email }: Account): boolean => email.toLowerCase() === said.email.toLowerCase();
  const [account, other] = serving.length > 0 ? serving : [...configuration.accounts.values()].filter(isNamed);
  return account && !other ? account : said;
}

function accountNamedBy(pair: Pair): AccountRef | null {
  return pair.account_id ? { provider: pair.provider, email: pair.account_id } : null;
}

export interface ScopePlace {
  /** The levels it resolves through, highest first. */
  scopes: Scope[];
  /** The account that serves a pair. */
  account?: Account;
  warnings: string[];
}

export function placeOf(configuration: Configuration, scope: Scope): ScopePlace {
  const pair = pairAt(configuration, scope);
  if (!pair) return { scopes: scope === "global" ? [scope] : ["global", scope], warnings: [] };
  const place = placeOfPair(configuration, pair.uid, accountNamedBy(pair));
  if (pair.seen_under) {
    const home = place.account ? `under ${accountScope(place.account)}` : "without an account level";
    place.warnings.push(`An event placed this pair under ${pair.seen_under}. It stays ${home} until you edit it.`);
  }
  return place;
}

/** Where an event resolves, and the account that it counts as being about. */
export function placeOfEvent(
  configuration: Configuration,
  { pair: uid, account }: Subject,
): Omit<ScopePlace, "account"> & Pick<Subject, "account"> {
  const said = account && accountMeant(configuration, account);
  if (!uid) return { ...placeOf(configuration, said ? accountScope(said) : "global"), account: said };
  const pair = configuration.pairs.get(uid);
  // The pair's record is updated only after routing. If this event will move it to another account, route by that one.
  const named = !pair || (said && verdictOn(configuration, pair, said) === "moves") ? said : accountNamedBy(pair);
  const place = placeOfPair(configuration, uid, named);
  return { ...place, account: place.account ?? named ?? said };
}

export function placeOfPair(configuration: Configuration, uid: string, named: AccountRef | null): ScopePlace {
  const [account, ...others] = named ? accountsServing(configuration, named) : [];
  const scope = pairScope(uid);
  if (!account) return { scopes: ["global", scope], warnings: [] };
  if (others.length === 0) return { scopes: ["global", accountScope(account), scope], account, warnings: [] };
  const providers = [account, ...others].map(({ provider }) => provider).join(", ");
  const warning = `Several accounts have the email ${account.email} (${providers}), so the account level is skipped.`;
  return { scopes: ["global", scope], warnings: [`${warning} Set the pair's provider to one of them.`] };
}

/**
 * What it means for a pair that an event names the account `said`. Only a pair that nobody has configured follows
 * its events, and never away from an account that has settings.
 */
export function verdictOn(configuration: Configuration, pair: Pair, said: AccountRef): "agrees" | "moves" | "clashes" {
  const named = accountNamedBy(pair);
  if (named && accountScope(named) === accountScope(said)) return "agrees";
  const home = placeOfPair(configuration, pair.uid, named).account;
  if (home && home === placeOfPair(configuration, pair.uid, said).account) return "agrees";
  const homeHasSettings = home !== undefined && configuration.blocks.has(accountScope(home));
  return homeHasSettings || isConfigured(configuration, pairScope(pair.uid), pair) ? "clashes" : "moves";
}
