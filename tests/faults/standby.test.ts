import { expect, onTestFinished, test } from "vitest";
import { startRig } from "./rig";
import { trial } from "./trial";

test("when a synchronous standby takes the killed primary's address, nothing is lost and sending resumes", async () => {
  const rig = await startRig(1, { withStandby: true });
  onTestFinished(() => rig.close());
  const pids = () => ["web", "worker"].map(rig.serve.pidOf);
  const before = pids();
  await trial(rig, "kill -9 of the primary, and its standby promoted", {});
  expect(await rig.sql("select pg_walfile_name(pg_current_wal_lsn()) like '00000002%' as promoted")).toEqual([
    { promoted: true },
  ]);
  expect(pids()).toEqual(before);
}, 180_000);
