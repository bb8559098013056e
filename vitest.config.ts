import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { NODE_FLAGS } from "./tests/support/node-flags.ts";

/** Tests that need no database and no build. */
const RULES = [
  "tests/lib/{events,payload,sources,config,policy,telling}/**/*.test.ts",
  "tests/components/**/*.test.ts",
  "tests/docs/architecture.test.ts",
];

/** These wait for leases, outages and processes. Started first, they do so while the others use the cores. */
const SLOWEST_FIRST = ["faults/faults.test", "faults/", "cli/", "worker/", "docs/", "security/"];

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => [...SLOWEST_FIRST, ""].findIndex((start) => moduleId.includes(`/tests/${start}`));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// Messages tell the time in the server's zone, and the tests expect UTC.
process.env.TZ = "UTC";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    sequence: { sequencer: SlowestFirst },
    // Loading the product takes a second or two, which each file would otherwise spend again.
    isolate: false,
    experimental: { fsModuleCache: true },
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    projects: [
      { extends: true, test: { name: "rules", include: RULES, maxWorkers: 2, sequence: { groupOrder: 1 } } },
      {
        extends: true,
        test: {
          name: "product",
          include: ["tests/**/*.test.ts"],
          exclude: RULES,
          // Enough to keep two cores busy while some wait for a lease or a poll.
          maxWorkers: 5,
          execArgv: NODE_FLAGS,
          sequence: { groupOrder: 2 },
          setupFiles: "tests/support/after-file.ts",
          globalSetup: "tests/support/global-setup.ts",
        },
      },
    ],
  },
});
