import { z } from "zod";
import { type AccountRef, accountScope } from "@/lib/events/scope";
import type { Configuration } from "./configuration";

export const stopModeSchema = z
  .enum(["data", "all"])
  .describe("`data` stops `sync.*`, `file.*`, `conflict.*` and `transfer.progress`; `all` stops everything.");

export const stopSchema = z
  .object({ scope: z.string(), mode: stopModeSchema, started_at: z.iso.datetime(), started_by: z.string() })
  .meta({ id: "EmergencyStop" });
export type EmergencyStop = z.output<typeof stopSchema>;

export type StopMode = EmergencyStop["mode"];

/** The emergency stops in force, by scope: `global`, or an account's. */
export type Stops = ReadonlyMap<string, StopMode>;

/** The event types that mode `data` stops. */
const DATA_EVENTS = /^((sync|file|conflict)\.|transfer\.progress$)/;

export function isStopped(stops: Stops, type: string, account: AccountRef | null): boolean {
  if (stops.size === 0) return false;
  const modes = [stops.get("global"), account && stops.get(accountScope(account))];
  return modes.includes("all") || (modes.includes("data") && DATA_EVENTS.test(type));
}

export const laneStateSchema = z.enum(["active", "paused", "disabled"]);
export type LaneState = z.output<typeof laneStateSchema>;

/** Everything that decides where an event goes, at one `installation.config_version`. */
export interface Routing {
  version: number;
  configuration: Configuration;
  /** By target key. */
  lanes: ReadonlyMap<string, LaneEntry>;
  lanesById: ReadonlyMap<number, LaneEntry>;
  stops: Stops;
}

export interface LaneEntry {
  id: number;
  target_key: string;
  name: string;
  state: LaneState;
  /** The pauses that have ended, oldest first, in milliseconds. */
  pauses?: [from: number, to: number][] | null;
}
