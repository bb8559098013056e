"use client";

import { useEffect } from "react";
import { useStatus } from "@/components/api/use-status";
import { useCan } from "@/components/api/user";
import { useKept } from "./use-kept";

/** The guide starts for an admin while no event has ever come, and then stays until they close it. */
export function useFirstRun(): { isShowing: boolean; close(): void } {
  const status = useStatus().data;
  const isAdmin = useCan("admin");
  const [state, setState] = useKept<"showing" | "closed">("tierhook.guide");
  const begins = isAdmin && !state && status?.last_event_at === null;
  useEffect(() => {
    if (begins) setState("showing");
  });
  return { isShowing: begins || (isAdmin && state === "showing"), close: () => setState("closed") };
}
