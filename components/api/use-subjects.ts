import useSWR from "swr";
import type { Page } from "@/lib/base/paging";
import type { AccountView } from "@/lib/config-edit/accounts";
import type { PairView } from "@/lib/config-edit/pairs";
import type { Lane } from "@/lib/health/lanes/schemas";
import { api, withQuery } from "./client";

// The things that a menu or a filter offers. Each list is empty while it loads.

async function readAll<Item>(path: string, cursor?: string): Promise<Item[]> {
  const { items, next_cursor } = await api<Page<Item>>("GET", withQuery(path, { limit: 1000, cursor }));
  return next_cursor ? items.concat(await readAll<Item>(path, next_cursor)) : items;
}

function useAll<Item>(path: string): Item[] {
  return useSWR(["all", path], () => readAll<Item>(path), { revalidateOnFocus: false }).data ?? [];
}

export function useAccounts(): AccountView[] {
  return useAll("/api/accounts");
}

export function usePairs(): PairView[] {
  return useAll("/api/pairs");
}

export function useLanes(): Lane[] {
  return useAll("/api/targets");
}

export function useEventTypes(): string[] {
  return useAll<{ type: string }>("/api/event-types").map(({ type }) => type);
}
