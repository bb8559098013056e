import { type Resource, useApi } from "@/components/api/use-api";
import { areOnlyFor } from "@/lib/events/patterns";
import type { WatchView } from "@/lib/health/watches/read";
import type { AnswerOf } from "@/server/api/client/calls";
import type { ItemOf } from "@/server/api/client/pages";

export type Source = ItemOf<"GET /api/sources">;
export type SourceDetail = AnswerOf<"GET /api/sources/{id}">;
type SourceKind = AnswerOf<"GET /api/source-kinds">["items"][number];

export function useKinds(): SourceKind[] {
  return useApi("GET /api/source-kinds").data?.items ?? [];
}

export function useKind(name: string | undefined): SourceKind | undefined {
  return useKinds().find(({ kind }) => kind === name);
}

/** All who ask share one request. */
export function useWatches(): Resource<{ items: WatchView[] }> {
  return useApi("GET /api/watches", { query: { limit: 1000 }, live: true });
}

/** The watches that wait for this source and nothing else. */
export function useWatchesOn({ name }: Source): WatchView[] {
  return useWatches().data?.items.filter(({ events }) => areOnlyFor(name, events)) ?? [];
}
