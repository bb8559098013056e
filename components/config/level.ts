import { type Resource, refreshAll, useApi, useRead } from "@/components/api/use-api";
import { type BlockView, type FieldName, removes, type TargetView } from "@/lib/config/fields";
import type { EffectiveView, InheritedView, ScopeExplanation } from "@/lib/config/views";
import { blockRead } from "@/server/api/client/blocks";
import { CONFIG_REFRESH_MS, scopeName } from "./scopes";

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
    reload: refreshAll,
  };
}

export function inheritedTarget(level: LevelData, name: string | undefined): EffectiveView | undefined {
  return level.inherited.targets.find(({ target }) => target.name === name)?.target;
}

export function describeSource(level: LevelData, source: string | undefined, byDefaults = false): string | undefined {
  const named = level.explanation.levels.find(({ scope }) => scope === source);
  return named && `from ${scopeName(named)}${byDefaults ? " (defaults)" : ""}`;
}

/** The fields of an entry that together make one setting. */
export function keysOf(field: FieldName): FieldName[] {
  if (field === "events") return ["events", "events_add", "events_remove"];
  if (field === "url") return ["url", "url_env"];
  return field === "headers" ? ["headers", "headers_remove"] : [field];
}

/** Whether an entry sets a setting, or removes it. */
export function says(entry: TargetView | null | undefined, field: FieldName): boolean {
  return keysOf(field).some((key) => entry && (entry[key] !== undefined || removes(entry, key)));
}

/** A patch that makes a setting inherit again. */
export function cleared(field: FieldName): Partial<Record<FieldName, undefined>> {
  return Object.fromEntries(keysOf(field).map((key) => [key, undefined]));
}

export function entryIn(block: BlockView, name: string): TargetView | undefined {
  return block.targets?.find((entry) => entry.name === name);
}

/** Puts an entry in its place, or last. One that says nothing but its name is taken out. */
export function withEntry(block: BlockView, entry: TargetView): BlockView {
  const saysMore = Object.entries(entry).some(([field, value]) => field !== "name" && value !== undefined);
  const byName = new Map(block.targets?.map((other) => [other.name, other]));
  if (saysMore) byName.set(entry.name, entry);
  else byName.delete(entry.name);
  return { ...block, targets: byName.size > 0 ? [...byName.values()] : undefined };
}
