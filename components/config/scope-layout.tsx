"use client";

import { ChevronsUpDown, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { SidePanel } from "@/components/ui/dialog";
import { capital } from "@/components/ui/format";
import { EmptyState, Loaded } from "@/components/ui/states";
import type { ScopeTree as Tree } from "@/lib/config-edit/tree";
import { ScopeIcon } from "./scope-icon";
import { ScopeTree } from "./scope-tree";
import { scopeName } from "./scopes";
import type { ScopeSummary } from "./tree-rows";
import { CONFIG_REFRESH_MS } from "./use-level";
import { useScope } from "./use-scope";

interface Props {
  /** Goes under the tree. */
  treeActions?: ReactNode;
  children(summary: ScopeSummary, tree: Tree): ReactNode;
}

/** The tree beside what a page says about the chosen scope. On a narrow screen the tree is behind a button. */
export function ScopeLayout({ treeActions, children }: Props): ReactNode {
  const resource = useApi("GET /api/scopes", { live: CONFIG_REFRESH_MS });
  const [chosen, setChosen] = useScope();
  const [picking, setPicking] = useState(false);
  const [shown, setShown] = useState(chosen);
  // A dialog that adds an account or a pair chooses it too.
  if (shown !== chosen) {
    setShown(chosen);
    setPicking(false);
  }

  function choose(scope: string): void {
    setChosen(scope);
    setPicking(false);
  }

  return (
    <Loaded resource={resource}>
      {(tree) => {
        const summary = [tree.global, ...tree.accounts, ...tree.pairs].find(({ scope }) => scope === chosen);
        const picker = (
          <>
            <ScopeTree tree={tree} chosen={chosen} onChoose={choose} />
            {treeActions}
          </>
        );
        return (
          <div className="grid grid-cols-1 items-start gap-x-8 gap-y-5 xl:grid-cols-[17rem_minmax(0,1fr)]">
            <div className="sticky top-14 flex max-h-[calc(100dvh-9rem)] flex-col gap-2 max-xl:hidden">{picker}</div>
            <Button
              aria-haspopup="dialog"
              className="justify-start md:max-w-sm xl:hidden"
              onClick={() => setPicking(true)}
            >
              {summary && <ScopeIcon scope={chosen} />}
              <span className="sr-only">Scope:</span>
              <span className="truncate">
                {summary ? capital(scopeName({ scope: chosen, label: summary.title })) : "Choose"}
              </span>
              <ChevronsUpDown className="ml-auto text-faint" />
            </Button>
            {picking && (
              <SidePanel title="Choose a scope" onClose={() => setPicking(false)}>
                <div className="flex h-full flex-col gap-2">{picker}</div>
              </SidePanel>
            )}
            {summary ? (
              <div key={chosen} className="space-y-6">
                {children(summary, tree)}
              </div>
            ) : (
              <EmptyState
                icon={SearchX}
                title="There is no such account or pair"
                action={<Button onClick={() => choose("global")}>Go to global</Button>}
              >
                It may have been deleted.
              </EmptyState>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
