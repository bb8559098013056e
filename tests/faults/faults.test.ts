import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FAULTS } from "./faults";
import { startRig } from "./rig";
import { seeded, trial } from "./trial";

// The two rigs run side by side: most of their time is spent waiting for a lease to run out.
describe.concurrent.each([1, 3])("with %i workers, nothing is lost", (workers) => {
  // The outage outlasts a lease.
  const options = { random: seeded(1234567), outageSeconds: 11 };
  let rig = null;
  beforeAll(async () => {
    rig = await startRig(workers);
  }, 120_000);
  afterAll(() => rig?.close());

  for (const [name, { needs }] of Object.entries(FAULTS)) {
    if (needs === "standby") continue;
    test(`after ${name}`, { concurrent: false, timeout: 180_000 }, async ({ skip }) => {
      skip(Boolean(needs) && !rig.has[needs], "this system lets this user mount no small disk");
      const before = rig.ledger.accepted.size;
      await trial(rig, name, options);
      expect(rig.ledger.accepted.size).toBeGreaterThan(before);
    });
  }
});
