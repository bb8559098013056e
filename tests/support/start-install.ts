import { onTestFinished } from "vitest";
import { createInstall } from "./processes";

/** An installation that ends with the test. */
export async function startInstall(settings?, program?) {
  const install = await createInstall(settings, program);
  onTestFinished(() => install.close());
  return install;
}
