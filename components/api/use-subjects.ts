import useSWR from "swr";
import type { AccountView } from "@/lib/config-edit/accounts";
import type { PairView } from "@/lib/config-edit/pairs";
import type { Lane } from "@/lib/health/lanes/schemas";
import { type ItemOf, type ListName, preparePage, readPages } from "@/server/api/client/pages";
import { send } from "./client";

// The things that a menu or a filter offers. Each list is empty while it loads.

function useAll<Name extends ListName>(name: Name): ItemOf<Name>[] {
  const { data } = useSWR(["all", name], () => readPages(send, preparePage(name)), { revalidateOnFocus: false });
  return data?.items ?? [];
}

export function useAccounts(): AccountView[] {
  return useAll("GET /api/accounts");
}

export function usePairs(): PairView[] {
  return useAll("GET /api/pairs");
}

export function useLanes(): Lane[] {
  return useAll("GET /api/targets");
}

export function useEventTypes(): string[] {
  return useAll("GET /api/event-types").map(({ type }) => type);
}
