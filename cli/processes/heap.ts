import { setFlagsFromString } from "node:v8";

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is alive before it collects, and
 * large events leave megabytes of garbage each. Its young generation starts so small that deliveries which are
 * read ahead would outlive it. Small buffers are cut from a pool, which at Node's 8 KiB lasts only five requests.
 */
export function tuneHeap(): void {
  setFlagsFromString("--heap-growing-percent=100 --semi-space-growth-factor=16");
  Buffer.poolSize = 64 * 1024;
  // Node 20 compiles a function after a few hundred calls, so at an idle rate every other event sets off the compiler and
  // may wait for its core. Later versions wait for 3,000 calls by themselves, and do not know this flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=400000");
}

/**
 * For a process's environment. Left alone, glibc keeps what a large buffer or a compilation has freed, in an arena for
 * each thread: 30 MiB in an idle installation.
 */
export const ALLOCATOR = {
  MALLOC_ARENA_MAX: "2",
  MALLOC_MMAP_THRESHOLD_: "1048576",
  MALLOC_TRIM_THRESHOLD_: "1048576",
};
