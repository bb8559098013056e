#!/usr/bin/env node
// A name lookup holds one of libuv's threads until it is answered, and lookups may take half of them. With the usual
// four, two slow names would delay every other lane. The number is fixed once an ES module loads, so this is CommonJS.
if (process.argv[2] === "worker") process.env.UV_THREADPOOL_SIZE ||= "128";
import("./main.mjs");
