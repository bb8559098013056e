"use client";

import { useState } from "react";
import { useStatus } from "@/components/api/use-status";
import { useCan } from "@/components/api/user";

const SKIPPED = "tierhook.guide-skipped";

/** The guide starts for an admin while no event has ever come, and then stays until they close it. */
export function useFirstRun(): { isShowing: boolean; close(): void } {
  const status = useStatus().data;
  const isAdmin = useCan("admin");
  const [state, setState] = useState<"showing" | "closed">();
  if (isAdmin && !state && status?.last_event_at === null) {
    setState(sessionStorage.getItem(SKIPPED) ? "closed" : "showing");
  }

  function close(): void {
    sessionStorage.setItem(SKIPPED, "yes");
    setState("closed");
  }

  return { isShowing: state === "showing", close };
}
