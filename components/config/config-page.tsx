"use client";

import { Download, GitBranch, Pencil, Plus, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import { usePanel } from "@/components/lists/panel";
import { PairWatches } from "@/components/sources/watches";
import { Button, ButtonLink } from "@/components/ui/button";
import { withQuery } from "@/components/ui/href";
import { PageHeader } from "@/components/ui/layout";
import { ActionMenu } from "@/components/ui/menu";
import { Loaded } from "@/components/ui/states";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { BlockSaver } from "./block-saver";
import { ImportDialog } from "./import-dialog";
import { useLevel } from "./level";
import { LevelView } from "./level-view";
import { FileError, ManagedNotice } from "./managed-file";
import { AccountDialog, DeleteDialog, PairDialog } from "./record-dialogs";
import { ScopeHeader, ScopeLayout, Warnings } from "./scope-layout";
import type { ScopeSummary } from "./scope-picker";
import { kindOf } from "./scopes";

export function ConfigPage(): ReactNode {
  const isAdmin = useCan("admin");
  const [importing, setImporting] = usePanel("import");

  const actions = isAdmin && (
    <>
      <Button onClick={() => setImporting("1")}>
        <Upload /> Import
      </Button>
      <ButtonLink href="/api/config" download="tierhook.toml">
        <Download /> Export
      </ButtonLink>
    </>
  );
  return (
    <BlockSaver>
      <PageHeader
        title="Configuration"
        description="Who hears about what. Each level inherits from the one above it."
        actions={actions}
      />
      <ScopeLayout treeActions={isAdmin ? treeActions : undefined}>
        {(summary, tree) => <ScopeView summary={summary} tree={tree} />}
      </ScopeLayout>
      {isAdmin && importing && <ImportDialog onClose={() => setImporting(null)} />}
    </BlockSaver>
  );
}

function treeActions({ accounts }: ScopeTree): ReactNode {
  return (
    <div className="flex gap-1 border-t pt-2">
      <Button variant="ghost" size="sm" dialog={<AccountDialog />}>
        <Plus /> Add account
      </Button>
      <Button variant="ghost" size="sm" dialog={<PairDialog accounts={accounts} />}>
        <Plus /> Add pair
      </Button>
    </div>
  );
}

function ScopeView({ summary, tree }: { summary: ScopeSummary; tree: ScopeTree }): ReactNode {
  const { scope, managed } = summary;
  const resource = useLevel(scope);
  const canEdit = useCan("admin") && !managed;
  const pair = tree.pairs.find((one) => one.scope === scope);
  const kind = kindOf(scope);

  const editPair = <PairDialog pair={pair} accounts={tree.accounts} />;
  const actions = (
    <>
      <ButtonLink size="sm" href={withQuery("/resolver", { scope })}>
        <GitBranch /> Open in resolver
      </ButtonLink>
      {canEdit && scope !== "global" && (
        <ActionMenu
          trigger={`More for this ${kind}`}
          actions={[
            kind === "pair" && { label: "Edit pair", icon: Pencil, dialog: editPair },
            { label: `Delete ${kind}`, icon: Trash2, danger: true, dialog: <DeleteDialog summary={summary} /> },
          ]}
        />
      )}
    </>
  );
  return (
    <>
      {tree.managed_file && <FileError file={tree.managed_file} />}
      <ScopeHeader summary={summary} tree={tree} actions={actions} />
      {managed && <ManagedNotice tree={tree} />}
      {pair && <PairWatches scope={scope} />}
      <Loaded resource={resource}>
        {(level) => (
          <>
            <Warnings explanation={level.explanation} tree={tree} />
            <LevelView level={level} canEdit={canEdit} />
          </>
        )}
      </Loaded>
    </>
  );
}
