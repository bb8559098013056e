import type { AccountRef } from "@/lib/config/scope";
import type { Page } from "@/lib/paging";
import { useApi } from "./use-api";

/** The accounts to choose from; none while they load. */
export function useAccounts(): AccountRef[] {
  return useApi<Page<AccountRef>>("/api/accounts?limit=1000").data?.items ?? [];
}

/** The pairs to choose from; none while they load. */
export function usePairs(): { uid: string; label: string | null }[] {
  return useApi<Page<{ uid: string; label: string | null }>>("/api/pairs?limit=1000").data?.items ?? [];
}
