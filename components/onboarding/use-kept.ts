"use client";

import { useReducer, useSyncExternalStore } from "react";

const never = () => () => {};

/** State that outlasts a reload of the tab. It is not for secrets. */
export function useKept<Value>(key: string): [Value | undefined, (value: Value | undefined) => void] {
  const [, renderAgain] = useReducer((count: number) => count + 1, 0);
  const text = useSyncExternalStore(
    never,
    () => sessionStorage.getItem(key),
    () => null,
  );
  function keep(value: Value | undefined): void {
    sessionStorage.setItem(key, JSON.stringify(value ?? null));
    renderAgain();
  }
  return [JSON.parse(text ?? "null") ?? undefined, keep];
}
