import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder, closed to other users, that goes with the test. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "tierhook-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
