import { type AccountRef, accountScope } from "@/lib/config/scope";

export type StopMode = "data" | "all";

/** The emergency stops in force, by scope: `global`, or an account's. */
export type Stops = ReadonlyMap<string, StopMode>;

/** The event types that mode `data` stops. Its source is a valid PostgreSQL pattern too. */
export const DATA_EVENTS = /^((sync|file|conflict)\.|transfer\.progress$)/;

export function isStopped(stops: Stops, type: string, account: AccountRef | null): boolean {
  if (stops.size === 0) return false;
  const modes = [stops.get("global"), account && stops.get(accountScope(account))];
  return modes.includes("all") || (modes.includes("data") && DATA_EVENTS.test(type));
}
