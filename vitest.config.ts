import { defineConfig } from "vitest/config";

/** Tests that need no database and no build. */
const RULES = [
  "tests/lib/{events,payload,sources,config,policy}/**/*.test.ts",
  "tests/components/**/*.test.ts",
  "tests/docs/architecture.test.ts",
];

// Messages tell the time in the server's zone, and the tests expect UTC.
process.env.TZ = "UTC";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    maxWorkers: 3,
    // Loading the product takes a second or two, which each file would otherwise spend again.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    projects: [
      { extends: true, test: { name: "rules", include: RULES } },
      {
        extends: true,
        test: {
          name: "product",
          include: ["tests/**/*.test.ts"],
          exclude: RULES,
          globalSetup: "tests/support/global-setup.ts",
        },
      },
    ],
  },
});
