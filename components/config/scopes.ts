import { withQuery } from "@/components/ui/href";

export interface NamedScope {
  scope: string;
  label: string;
}

export type ScopeKind = "global" | "account" | "pair";

export function kindOf(scope: string): ScopeKind {
  return scope.split(":")[0] as ScopeKind;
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
