import { useSyncExternalStore } from "react";

let offset = 0;

/** The time on the server, so that "3 min ago" is right on a device whose own clock is not. */
export function serverNow(): number {
  return Date.now() + offset;
}

/** Learns the server's time from an answer's `Date` header. That has whole seconds, so a small gap means nothing. */
export function noteServerDate(header: string | null): void {
  if (!header) return;
  const gap = Date.parse(header) + 500 - Date.now();
  offset = Math.abs(gap) > 5000 ? gap : 0;
}

function everySecond(tick: () => void): () => void {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

/** Something worked out from the time. It renders again only when the result changes; the server renders `initial`. */
export function useClock<Value extends string | boolean>(read: (now: number) => Value, initial: Value): Value {
  return useSyncExternalStore(
    everySecond,
    () => read(serverNow()),
    () => initial,
  );
}
