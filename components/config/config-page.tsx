"use client";

import { Download, GitBranch, Pencil, Plus, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useCan } from "@/components/api/user";
import { usePanel } from "@/components/lists/panel";
import { PairWatches } from "@/components/sources/watches";
import { Button, ButtonLink } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { ActionDialog } from "@/components/ui/dialog";
import { withQuery } from "@/components/ui/href";
import { PageHeader } from "@/components/ui/layout";
import { ActionMenu } from "@/components/ui/menu";
import { Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { ManagedFile } from "@/lib/config-edit/managed-status";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { ImportDialog } from "./import-dialog";
import { useLevel } from "./level";
import { LevelView } from "./level-view";
import { AccountDialog, DeleteDialog, PairDialog } from "./record-dialogs";
import { ErrorList } from "./review";
import { type ChosenScope, ScopeHeader, ScopeLayout, Warnings } from "./scope-layout";
import { kindOf } from "./scopes";

export function ConfigPage(): ReactNode {
  const isAdmin = useCan("admin");
  const [importing, setImporting] = usePanel("import");

  const actions = isAdmin && (
    <>
      <Button icon={Upload} onClick={() => setImporting("1")}>
        Import
      </Button>
      <ButtonLink href="/api/config" download="tierhook.toml">
        <Download /> Export
      </ButtonLink>
    </>
  );
  const treeActions = isAdmin && (
    <div className="flex gap-1 border-t pt-2">
      <Button icon={Plus} variant="ghost" size="sm" dialog={<AccountDialog />}>
        Add account
      </Button>
      <Button icon={Plus} variant="ghost" size="sm" dialog={<PairDialog />}>
        Add pair
      </Button>
    </div>
  );
  return (
    <>
      <PageHeader
        title="Configuration"
        description="Who hears about what. Each level inherits from the one above it."
        actions={actions}
      />
      <ScopeLayout treeActions={treeActions}>{(chosen) => <ScopeView {...chosen} />}</ScopeLayout>
      {isAdmin && importing && <ImportDialog onClose={() => setImporting(null)} />}
    </>
  );
}

function ScopeView({ summary, tree }: ChosenScope): ReactNode {
  const { scope, managed } = summary;
  const resource = useLevel(scope);
  const canEdit = useCan("admin") && !managed;
  const pair = tree.pairs.find((one) => one.scope === scope);
  const kind = kindOf(scope);

  const actions = (
    <>
      <ButtonLink size="sm" href={withQuery("/resolver", { scope })}>
        <GitBranch /> Open in resolver
      </ButtonLink>
      {canEdit && scope !== "global" && (
        <ActionMenu
          trigger={`More for this ${kind}`}
          actions={[
            kind === "pair" && { label: "Edit pair", icon: Pencil, dialog: <PairDialog pair={pair} /> },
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
            <Warnings explanation={level.explanation} />
            <LevelView level={level} canEdit={canEdit} />
          </>
        )}
      </Loaded>
    </>
  );
}

function ManagedNotice({ tree }: { tree: ScopeTree }): ReactNode {
  const levels = [tree.global, ...tree.accounts, ...tree.pairs].filter(({ managed }) => managed);
  const question = (
    <ActionDialog
      title={`Release ${plural(levels.length, "managed level")}?`}
      description="They keep their settings and can be edited here. Unset TIERHOOK_CONFIG_FILE first: a process that still has it puts the file's settings back at its next start or SIGHUP."
      action="Release"
      onSubmit={() => api("POST /api/config/release")}
    />
  );
  const release = useCan("admin") && <Button dialog={question}>Release the managed levels</Button>;
  return (
    <Notice title="A file owns this level" action={release}>
      To change it, edit <Code>{tree.managed_file?.path ?? "TIERHOOK_CONFIG_FILE"}</Code> and send Tierhook a SIGHUP.
    </Notice>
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
