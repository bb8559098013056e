import { setFlagsFromString } from "node:v8";

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is alive before it collects.
 * Large events leave megabytes of garbage each, and the machine is shared with other things.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=25");
}
