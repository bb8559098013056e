// Generates the Prisma client. Prisma's schema engine is a download that `generate` never runs,
// so it is pointed at a file that exists.
import { rmSync } from "node:fs";
import { run } from "./run.js";

rmSync("lib/base/db/generated", { recursive: true, force: true });
run(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints"], {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  CHECKPOINT_DISABLE: "1",
});
