import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { TextButton } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { Confirm } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { ManagedFile } from "@/lib/config-edit/managed-status";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { ErrorList } from "./refusals";

export function ManagedNotice({ tree }: { tree: ScopeTree }): ReactNode {
  const [releasing, setReleasing] = useState(false);
  const levels = [tree.global, ...tree.accounts, ...tree.pairs].filter(({ managed }) => managed);
  return (
    <Notice title="A file owns this level">
      <p>
        To change it, edit <Code>{tree.managed_file?.path ?? "TIERHOOK_CONFIG_FILE"}</Code> and send Tierhook a SIGHUP.
      </p>
      {useCan("admin") && <TextButton onClick={() => setReleasing(true)}>Release the managed levels</TextButton>}
      {releasing && (
        <Confirm
          title={`Release ${plural(levels.length, "managed level")}?`}
          description="They keep their settings and can be edited here. Unset TIERHOOK_CONFIG_FILE first: a process that still has it puts the file's settings back at its next start or SIGHUP."
          action="Release"
          onConfirm={() => api("POST /api/config/release").then(refreshAll)}
          onClose={() => setReleasing(false)}
        />
      )}
    </Notice>
  );
}

export function FileError({ file: { path, read_at, error } }: { file: ManagedFile }): ReactNode {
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
