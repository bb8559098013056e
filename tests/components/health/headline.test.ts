import { expect, test } from "vitest";
import { headline } from "@/components/health/headline";

function status(kinds, targets = {}, totals = {}, problems = {}) {
  return {
    problems: { open: 0, urgent: 0, noticed: 0, ...problems },
    attention: kinds.map((kind) => ({ kind })),
    targets: { total: 3, down: 0, paused: 0, ...targets },
    totals: { dead_letter: 0, retrying: 0, ...totals },
  };
}

test.each([
  [status([]), "good", "All is well."],
  [status([], { total: 0 }), "neutral", "Tierhook is running, and has no targets yet."],
  [status([], { paused: 2 }), "info", "All is well, but 2 targets are paused."],
  [status([], {}, { retrying: 1 }), "warn", "Retrying 1 delivery; nothing needs you yet."],
  [status(["dead_letters"], {}, { dead_letter: 1200 }), "warn", "1,200 dead letters can be replayed."],
  [
    status(["target_down", "dead_letters"], { down: 1 }, { dead_letter: 1 }),
    "bad",
    "1 target is down and 1 dead letter can be replayed.",
  ],
  [
    status(["emergency_stop", "config_file"]),
    "bad",
    "An emergency stop is in force and the configuration file has an error.",
  ],
  [status(["target_behind"], { degraded: 1 }), "warn", "1 target is behind."],
  [status([], { degraded: 2 }), "warn", "2 targets are degraded."],
  [status(["missing_secret"]), "bad", "A secret is missing."],
  [status(["no_worker", "target_down"], { down: 1 }), "bad", "Nothing is being sent, because no worker is running."],
  [status([], { total: 0 }, {}, { open: 3 }), "warn", "3 problems are open."],
  [status([], { paused: 1 }, {}, { open: 1, urgent: 1 }), "bad", "1 problem is open."],
  [status([], {}, {}, { open: 1, noticed: 1 }), "warn", "1 problem is open."],
  [status(["target_down"], { down: 1 }, {}, { open: 1, noticed: 1 }), "bad", "1 target is down."],
  [
    status(["target_down", "refusals", "disk_low"], { down: 1 }, {}, { open: 3, noticed: 2 }),
    "bad",
    "3 problems are open, 1 target is down, and some events were refused.",
  ],
])("headline %#", (given, tone, sentence) => {
  expect(headline(given)).toEqual({ tone, sentence });
});
