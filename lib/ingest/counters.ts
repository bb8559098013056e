import { perContext } from "@/lib/base/context";

/** What this process has taken in since it started. `refused` counts requests, and the others events. */
export const ingestCounters = perContext(() => ({ accepted: 0, duplicates: 0, refused: 0 }));
