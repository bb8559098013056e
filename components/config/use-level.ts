"use client";

import { type Resource, useApi, useRead } from "@/components/api/use-api";
import type { ScopeExplanation } from "@/lib/config/explain";
import type { BlockView } from "@/lib/config/fields";
import type { InheritedView } from "@/lib/config/views";
import { blockRead } from "@/server/api/client/blocks";

/** The configuration changes seldom and can be large, so it is read again at leisure. */
export const CONFIG_REFRESH_MS = 15_000;

/** One scope: what it says itself, what it inherits, and what comes of the two. */
export interface LevelData {
  scope: string;
  block: BlockView;
  etag: string | null;
  inherited: InheritedView;
  explanation: ScopeExplanation;
}

export type ExplainedTarget = ScopeExplanation["targets"][number];

export function useLevel(scope: string): Resource<LevelData> {
  const options = { live: CONFIG_REFRESH_MS };
  const block = useRead(blockRead(scope), options);
  const inherited = useApi("GET /api/webhooks/inherited", { query: { scope }, ...options });
  const explanation = useApi("GET /api/webhooks/explain", { query: { scope }, ...options });
  const { etag } = block;
  return {
    data: block.data &&
      inherited.data &&
      explanation.data && { scope, etag, block: block.data, inherited: inherited.data, explanation: explanation.data },
    etag,
    error: block.error ?? inherited.error ?? explanation.error,
    reload() {
      for (const part of [block, inherited, explanation]) part.reload();
    },
  };
}
