import { expect, test } from "vitest";
import { followClock } from "@/lib/queue/clock";
import { addUser, signedIn } from "../support/access";
import { startApp } from "../support/app";
import { STEP_BACK } from "./clock";

test("a session outlasts a clock that goes back and is then put right", async () => {
  const app = await startApp();
  const { email } = await addUser(app, "ann@example.com");
  const session = await signedIn(app, email);
  await app.ok("POST", "/api/events", { event: "a.b" });
  await app.sql("update sessions set expires_at = now() + interval '30 minutes'");

  await app.sql(STEP_BACK);
  expect(await followClock(app.ctx.db.hot)).toBeGreaterThan(3_000_000);
  await app.sql("update sessions set expires_at = expires_at - interval '1 hour'");
  expect((await app.call("GET", "/api/me", undefined, session)).status).toBe(200);
});
