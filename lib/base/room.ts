import { perContext } from "./context";

export interface Room {
  /** Which events there is room for. */
  takes: "all" | "priority" | "none";
  isLow: boolean;
  /** Bytes inside the database's files that pruning has emptied. Measured only while the disk is short. */
  reusable: number;
  /** Bytes that can come in before ordinary events are refused. */
  left: number;
}

/** What the web process last saw of the private cluster's disk. Ingest reads it here, and never asks the disk. */
export const roomOf = perContext(
  (): Room => ({ takes: "all", isLow: false, reusable: 0, left: Number.POSITIVE_INFINITY }),
);
