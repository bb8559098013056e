/** How long work in flight may take once a process is told to stop. */
export const DRAIN_MS = 10_000;
