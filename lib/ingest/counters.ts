import { type Context, perContext } from "@/lib/base/context";

/** What this process has taken in since it started. */
export interface IngestCounters {
  accepted: number;
  duplicates: number;
  /** Requests, where the others count events. */
  refused: number;
}

export const ingestCounters: (ctx: Context) => IngestCounters = perContext(() => ({
  accepted: 0,
  duplicates: 0,
  refused: 0,
}));
