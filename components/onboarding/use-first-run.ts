import useSWR from "swr";
import { useApi, useStatus } from "@/components/api/use-api";
import { useCan, useUser } from "@/components/api/user";

/**
 * An admin sees the guide until something has been delivered. Once they have pressed something in it, it stays until
 * they close it, in every tab.
 */
export function useFirstRun(): { isShowing: boolean; keep(): void; close(): void } {
  const status = useStatus().data;
  const { id } = useUser();
  const users = useApi("GET /api/users", useCan("admin") ? { query: { limit: 1000 } } : null).data;
  const since = users?.items.find((user) => user.id === id)?.created_at;
  // The time tells this installation from an earlier one at the same address, whose guide was closed.
  const key = `tierhook.guide ${since}`;
  const { data: state, mutate } = useSWR(key, () => localStorage.getItem(key), { refreshInterval: 2000 });

  function setState(next: "used" | "closed"): void {
    localStorage.setItem(key, next);
    void mutate();
  }

  return {
    isShowing: since !== undefined && (state === "used" || (state === null && status?.totals.delivered === 0)),
    keep: () => setState("used"),
    close: () => setState("closed"),
  };
}
