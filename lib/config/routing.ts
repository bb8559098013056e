import { z } from "zod";
import type { Configuration } from "./configuration";
import type { Stops } from "./stops";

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
