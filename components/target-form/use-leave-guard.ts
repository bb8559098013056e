"use client";

import { useEffect, useEffectEvent, useRef } from "react";

/**
 * While there are unsaved changes, Back calls `ask` and a reload has the browser ask. Back cannot be cancelled, so
 * it is given a copy of the present history entry to use up. The result closes the form and takes that copy away.
 */
export function useLeaveGuard(isDirty: boolean, ask: () => void, onClose: () => void): () => void {
  const guard = useRef<{ href: string; isClosing?: true }>(undefined);

  const onBack = useEffectEvent(() => {
    if (guard.current?.href !== location.href) return;
    if (guard.current.isClosing || !isDirty) {
      guard.current = undefined;
      return onClose();
    }
    history.pushState(history.state, "");
    ask();
  });
  useEffect(() => {
    const listener = () => onBack();
    addEventListener("popstate", listener);
    return () => removeEventListener("popstate", listener);
  }, []);

  useEffect(() => {
    if (!isDirty) return;
    if (!guard.current) history.pushState(history.state, "");
    guard.current ??= { href: location.href };
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isDirty]);

  return () => {
    if (guard.current?.href !== location.href) return onClose();
    if (!guard.current.isClosing) history.back();
    guard.current.isClosing = true;
  };
}
