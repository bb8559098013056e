import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/e2e/support/browser";

export default defineConfig({
  testDir: "tests/e2e",
  testMatch: "*.spec.ts",
  // Twice the cores of a small machine, since each spends part of its time waiting for a page to refresh.
  workers: 4,
  fullyParallel: true,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    // The server runs in UTC. A page that writes a time on the server would differ from itself here.
    timezoneId: "Pacific/Chatham",
    locale: "en-GB",
    // With no graphics card, each frame of an animation is drawn by the processor.
    reducedMotion: "reduce",
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
  },
});
