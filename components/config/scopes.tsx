import { Folder, Globe, UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Resource, useApi } from "@/components/api/use-api";
import { Select } from "@/components/ui/field";
import { capital } from "@/components/ui/format";
import { withQuery } from "@/components/ui/href";
import type { ScopeTree } from "@/lib/config-edit/tree";
import type { AccountRef } from "@/lib/events/scope";

/** The configuration changes seldom and can be large, so it is read again at leisure. */
export const CONFIG_REFRESH_MS = 15_000;

export type ScopeSummary = ScopeTree["global"] & { discovered?: boolean };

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

/** All who ask share one request. */
export function useScopeTree(): Resource<ScopeTree> {
  return useApi("GET /api/scopes", { live: CONFIG_REFRESH_MS });
}

/** The accounts and pairs. */
export function useNamedScopes(): NamedScope[] {
  const { accounts = [], pairs = [] } = useScopeTree().data ?? {};
  return [...accounts.map(namedAccount), ...pairs.map(({ scope, title }) => ({ scope, label: title }))];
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

/** For a `Field` named `scope`. `global` is what to call that choice. */
export function ScopeSelect({ initial, global }: { initial?: string | null; global: string }): ReactNode {
  const [value, setValue] = useState(initial ?? "global");
  const named = useNamedScopes().map((one) => [one.scope, capital(scopeName(one))] as const);
  return <Select options={[["global", global], ...named]} value={value} onValueChange={setValue} />;
}
