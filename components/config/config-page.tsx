"use client";

import { Download, Ellipsis, GitBranch, Pencil, Plus, Trash2, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "@/components/api/user";
import { usePanel } from "@/components/lists/use-panel";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { Code } from "@/components/ui/copy";
import { PageHeader } from "@/components/ui/headings";
import { withQuery } from "@/components/ui/href";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { PairWatches } from "@/components/watches/quiet-watches";
import type { ManagedFile } from "@/lib/config-edit/managed-status";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { BlockSaver } from "./block-saver";
import { DeleteDialog } from "./delete-dialog";
import { ImportDialog } from "./import-dialog";
import { LevelView } from "./level-view";
import { ManagedNotice } from "./managed-notice";
import { AccountDialog, PairDialog } from "./record-dialogs";
import { ErrorList } from "./save-refusal";
import { ScopeHeader, Warnings } from "./scope-header";
import { ScopeLayout } from "./scope-layout";
import { kindOf } from "./scopes";
import type { ScopeSummary } from "./tree-rows";
import { useLevel } from "./use-level";

export function ConfigPage(): ReactNode {
  const isAdmin = useCan("admin");
  const [importing, setImporting] = usePanel("import");
  const [adding, setAdding] = useState<"account" | "pair">();
  const stopAdding = () => setAdding(undefined);

  const actions = isAdmin && (
    <>
      <Button onClick={() => setImporting("1")}>
        <Upload /> Import
      </Button>
      <ButtonLink href="/api/config" download="tierhook.toml" prefetch={false}>
        <Download /> Export
      </ButtonLink>
    </>
  );
  const treeActions = isAdmin && (
    <div className="flex gap-1 border-t pt-2">
      {(["account", "pair"] as const).map((kind) => (
        <Button key={kind} variant="ghost" size="sm" onClick={() => setAdding(kind)}>
          <Plus /> Add {kind}
        </Button>
      ))}
    </div>
  );
  return (
    <BlockSaver>
      <PageHeader
        title="Configuration"
        description="Who hears about what. Each level inherits from the one above it."
        actions={actions}
      />
      <ScopeLayout treeActions={treeActions}>
        {(summary, tree) => (
          <>
            <ScopeView summary={summary} tree={tree} />
            {adding === "account" && <AccountDialog onClose={stopAdding} />}
            {adding === "pair" && <PairDialog accounts={tree.accounts} onClose={stopAdding} />}
          </>
        )}
      </ScopeLayout>
      {isAdmin && importing && <ImportDialog onClose={() => setImporting(null)} />}
    </BlockSaver>
  );
}

function ScopeView({ summary, tree }: { summary: ScopeSummary; tree: ScopeTree }): ReactNode {
  const { scope, managed } = summary;
  const resource = useLevel(scope);
  const canEdit = useCan("admin") && !managed;
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const pair = tree.pairs.find((one) => one.scope === scope);

  const actions = (
    <>
      <ButtonLink size="sm" href={withQuery("/resolver", { scope })}>
        <GitBranch /> Open in resolver
      </ButtonLink>
      {canEdit && scope !== "global" && (
        <Menu
          trigger={
            <IconButton label={`More for this ${kindOf(scope)}`}>
              <Ellipsis />
            </IconButton>
          }
        >
          {pair && (
            <MenuItem onSelect={() => setDialog("edit")}>
              <Pencil /> Edit pair
            </MenuItem>
          )}
          <MenuItem danger onSelect={() => setDialog("delete")}>
            <Trash2 /> Delete {kindOf(scope)}
          </MenuItem>
        </Menu>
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
            <Warnings warnings={level.explanation.warnings} tree={tree} levels={level.explanation.levels} />
            <LevelView level={level} canEdit={canEdit} />
          </>
        )}
      </Loaded>
      {dialog === "edit" && <PairDialog pair={pair} accounts={tree.accounts} onClose={close} />}
      {dialog === "delete" && <DeleteDialog summary={summary} onClose={close} />}
    </>
  );
}

function FileError({ file: { path, read_at, error } }: { file: ManagedFile }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" title="The configuration file was refused">
      <p>
        <Code>{path}</Code> was read <RelativeTime time={read_at} />. What it said before is still in force. Mend it,
        and send Tierhook a SIGHUP.
      </p>
      <ErrorList errors={error.errors.length > 0 ? error.errors : [{ path: "", message: error.message }]} />
    </Notice>
  );
}
