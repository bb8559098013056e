import { setFlagsFromString } from "node:v8";

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is alive before it collects, and
 * large events leave megabytes of garbage each. Its young generation starts so small that deliveries which are
 * read ahead would outlive it.
 */
export function tuneHeap(): void {
  setFlagsFromString("--heap-growing-percent=100 --semi-space-growth-factor=16");
}
