import { expect, onTestFinished, test, vi } from "vitest";
import { startLevels, target } from "@/tests/support/levels";
import { startReceiver } from "@/tests/support/start-receiver";
import { startTestWorker } from "@/tests/support/worker";

test("a kept URL, a URL from a variable and a condition on the label all reach their receiver", async () => {
  const [app, receiver] = [await startLevels(), await startReceiver()];
  vi.stubEnv("BUS_URL", `${receiver.url}/from-variable`);
  onTestFinished(() => vi.unstubAllEnvs());
  await app.ok("PATCH", "/api/pairs/a", { label: "Music" });
  const targets = [
    { name: "phone", format: "gotify", url: `${receiver.url}/message?token=s3cret` },
    { name: "lacking", format: "ntfy", url_env: "NOT_SET" },
    target({ name: "variable", url: undefined, url_env: "BUS_URL" }),
    target({
      name: "music",
      url: `${receiver.url}/music`,
      when: 'scope.pair_label == "Music" and title contains "failed"',
    }),
  ];
  await app.ok("PUT", "/api/webhooks", await app.ok("PUT", "/api/webhooks", { targets }));
  await startTestWorker(app);
  await app.ok("POST", "/api/events", { event: "sync.failed", scope: { pair_id: "a" } });

  const paths = () => receiver.requests.map(({ path }) => path.replace(/.*\//, "")).sort();
  await expect.poll(paths).toEqual(["from-variable", "message?token=s3cret", "music"]);
  const waiting = () => app.sql("select state, error_code from waiting_deliveries");
  await expect.poll(waiting).toEqual([{ state: "retrying", error_code: "env_missing" }]);
  expect(await app.ok("POST", "/api/webhooks/test", { name: "lacking" })).toMatchObject({ error: "env_missing" });
});
