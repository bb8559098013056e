import { withQuery } from "@/components/api/client";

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

/** Where REST keeps a scope's block. */
export function blockPath(scope: string, query: Record<string, true | undefined> = {}): string {
  const [kind, ...rest] = scope.split(":");
  if (kind === "pair") return withQuery(`/api/pairs/${encodeURIComponent(rest.join(":"))}/webhooks`, query);
  if (kind !== "account") return withQuery("/api/webhooks", query);
  return accountPath("/api/accounts/webhooks", scope, query);
}

/** Adds an account to a path's query. Its provider can be empty, and is sent all the same. */
export function pairPath(scope: string): string {
  return `/api/pairs/${encodeURIComponent(scope.slice("pair:".length))}`;
}

export function accountPath(path: string, scope: string, query: Record<string, true | undefined> = {}): string {
  const [, provider = "", ...email] = scope.split(":");
  return `${withQuery(path, { ...query, email: email.join(":") })}&${new URLSearchParams({ provider })}`;
}

export function configHref(scope: string, target?: string): string {
  return withQuery("/config", { scope, target });
}
