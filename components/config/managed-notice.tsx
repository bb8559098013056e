"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { TextButton } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Code } from "@/components/ui/copy";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/base/counts";
import type { ScopeTree } from "@/lib/config-edit/tree";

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
