"use client";

import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { FirstFew } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/base/counts";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { type NamedScope, withNames } from "./scopes";
import type { ScopeSummary } from "./tree-rows";

interface Props {
  summary: ScopeSummary;
  tree: ScopeTree;
  actions: ReactNode;
}

/** Which scope this is, and where it stands in the tree. */
export function ScopeHeader({ summary, tree, actions }: Props): ReactNode {
  const { scope, title, managed, discovered, has_block } = summary;
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-64">
        <div className="flex flex-wrap items-center gap-x-2">
          <h2 className="min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">
            {scope === "global" ? "Global" : title}
          </h2>
          {managed && <Badge tone="info">Managed</Badge>}
          {discovered && !has_block && (
            <Badge title="An event named it, and nobody has configured it yet.">Discovered</Badge>
          )}
        </div>
        <p className="mt-0.5 text-muted wrap-anywhere">{describe(scope, tree)}</p>
      </div>
      <div className="flex items-center gap-2">{actions}</div>
    </div>
  );
}

function describe(scope: string, { accounts, pairs }: ScopeTree): ReactNode {
  const account = accounts.find((one) => one.scope === scope);
  if (account) {
    return `${account.provider} account with ${plural(pairs.filter((pair) => pair.account_scope === scope).length, "pair")}`;
  }
  const pair = pairs.find((one) => one.scope === scope);
  if (!pair) return "What every account and pair inherits.";
  const home = accounts.find((one) => one.scope === pair.account_scope);
  return (
    <>
      {home ? `Pair of ${home.email}` : "Pair without an account"}
      {pair.local_path && pair.local_path !== pair.title && ` · ${pair.local_path}`}
      <span className="block font-mono text-xs/5 text-faint">{pair.uid}</span>
    </>
  );
}

/** What the resolver has to say about a scope besides its targets. */
export function Warnings({
  warnings,
  tree,
  levels,
}: {
  warnings: string[];
  tree: ScopeTree;
  levels: NamedScope[];
}): ReactNode {
  const accounts = tree.accounts.map(({ scope, email, provider }) => ({ scope, label: `${email} (${provider})` }));
  return (
    warnings.length > 0 && (
      <Notice tone="warn">
        <FirstFew items={warnings} few={5} more={(count) => `Show ${plural(count, "more warning")}`}>
          {(warning) => (
            <p key={warning} className="wrap-anywhere">
              {withNames(warning, [...accounts, ...levels])}
            </p>
          )}
        </FirstFew>
      </Notice>
    )
  );
}
