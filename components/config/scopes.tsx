import { Folder, Globe, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { withQuery } from "@/components/ui/href";
import type { AccountRef } from "@/lib/events/scope";

export interface NamedScope {
  scope: string;
  label: string;
}

type ScopeKind = "global" | "account" | "pair";

export function kindOf(scope: string): ScopeKind {
  return scope.split(":")[0] as ScopeKind;
}

/** An account under a name that tells two with one email apart. */
export function namedAccount({ scope, email, provider }: AccountRef & { scope: string }): NamedScope {
  return { scope, label: `${email} (${provider})` };
}

/** "global", "account work@example.com" or "pair Documents". */
export function scopeName({ scope, label }: NamedScope): string {
  return scope === "global" ? scope : `${kindOf(scope)} ${label}`;
}

/** A sentence from the server, with names in place of the scopes that it mentions. */
export function withNames(text: string, scopes: NamedScope[]): string {
  const longestFirst = scopes.toSorted((one, other) => other.scope.length - one.scope.length);
  return longestFirst.reduce((named, known) => named.replaceAll(known.scope, () => scopeName(known)), text);
}

export function configHref(scope: string, target?: string): string {
  return withQuery("/config", { scope, target });
}

const ICONS = { global: Globe, account: UserRound, pair: Folder };

export function ScopeIcon({ scope }: { scope: string }): ReactNode {
  const Icon = ICONS[kindOf(scope)];
  return <Icon className="size-3.5 shrink-0 text-faint" />;
}
