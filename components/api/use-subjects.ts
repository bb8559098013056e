import type { AccountRef } from "@/lib/config/scope";
import type { Lane } from "@/lib/lanes/schemas";
import type { Page } from "@/lib/paging";
import { useApi } from "./use-api";

// The things that a menu or a filter offers. Each list is empty while it loads.

function useItems<Item>(path: string): Item[] {
  return useApi<Page<Item>>(path).data?.items ?? [];
}

export function useAccounts(): AccountRef[] {
  return useItems("/api/accounts?limit=1000");
}

export function usePairs(): { uid: string; label: string | null }[] {
  return useItems("/api/pairs?limit=1000");
}

export function useLanes(): Lane[] {
  return useItems("/api/targets?limit=1000");
}

export function useEventTypes(): string[] {
  return useItems<{ type: string }>("/api/event-types?limit=1000").map(({ type }) => type);
}
