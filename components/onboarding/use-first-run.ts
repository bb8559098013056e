"use client";

import { useState } from "react";
import { useStatus } from "@/components/api/use-status";
import { useCan } from "@/components/api/user";
import { useKept } from "./use-kept";

/** `used` once the admin has pressed something in the guide. Only then does a reload bring it back after an event. */
export function useGuideState(): ReturnType<typeof useKept<"used" | "closed">> {
  return useKept("tierhook.guide");
}

/** The guide starts for an admin while no event has ever come, and then stays until they close it. */
export function useFirstRun(): { isShowing: boolean; close(): void } {
  const status = useStatus().data;
  const isAdmin = useCan("admin");
  const [state, setState] = useGuideState();
  const [hasBegun, setHasBegun] = useState(false);
  if (!hasBegun && (state === "used" || status?.last_event_at === null)) setHasBegun(true);
  return { isShowing: isAdmin && hasBegun && state !== "closed", close: () => setState("closed") };
}
