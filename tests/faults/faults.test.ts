import { afterAll, beforeAll, expect, test } from "vitest";
import { FAULTS } from "./faults";
import { startRig } from "./rig";
import { seeded, trial } from "./trial";

// The outage outlasts a lease.
const options = { random: seeded(1234567), outageSeconds: 11 };
let rig = null;
// `npm run soak` has the same faults with three workers, and twice the load.
beforeAll(async () => {
  rig = await startRig(1);
}, 120_000);
afterAll(() => rig?.close());

for (const [name, { needs }] of Object.entries(FAULTS)) {
  if (needs === "standby") continue;
  test(`nothing is lost after ${name}`, { timeout: 180_000 }, async ({ skip }) => {
    skip(Boolean(needs) && !rig.has[needs], "this system lets this user mount no small disk");
    const before = rig.ledger.accepted.size;
    await trial(rig, name, options);
    expect(rig.ledger.accepted.size).toBeGreaterThan(before);
  });
}
