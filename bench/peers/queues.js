// Fills the peers' queues. Kept here, where their packages resolve.
import { Logger, makeWorkerUtils } from "graphile-worker";
import PgBoss from "pg-boss";

export async function openGraphile(connectionString) {
  const utils = await makeWorkerUtils({ connectionString, logger: new Logger(() => () => {}) });
  await utils.migrate();
  return utils;
}

export async function fillGraphile(connectionString, jobs) {
  const utils = await openGraphile(connectionString);
  await utils.addJobs(jobs.map((payload) => ({ identifier: "send", payload })));
  await utils.release();
}

export async function fillPgBoss(connectionString, jobs) {
  const boss = await new PgBoss({ connectionString, supervise: false, schedule: false }).start();
  await boss.createQueue("send");
  await boss.insert(jobs.map((data) => ({ name: "send", data })));
  await boss.stop({ graceful: false });
}
