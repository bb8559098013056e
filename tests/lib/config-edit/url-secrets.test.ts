import { expect, test } from "vitest";
import { effectiveAt } from "@/lib/config-edit/blocks";
import { configurationFromToml } from "@/lib/config-edit/toml/import";
import { currentConfiguration } from "@/lib/routing/current";
import { pathsOf, startLevels, target } from "@/tests/support/levels";

const HOST = "http://127.0.0.1:9900";
const URLS = {
  telegram: `${HOST}/bot123:s3cret/sendMessage?chat_id=1`,
  gotify: `${HOST}/message?token=s3cret`,
  pushover: `${HOST}/1/messages.json?token=s3cret-a&user=s3cret-b`,
  slack: `${HOST}/services/T0/B0/s3cret`,
  discord: `${HOST}/api/webhooks/1/s3cret`,
  envelope: "http://me:s3cret@127.0.0.1:9900/hook",
};
const targets = Object.entries(URLS).map(([format, url]) => target({ name: format, format, url }));
const urlAt = async (app, scope, name) => effectiveAt(await currentConfiguration(app.ctx), scope, name).url;

test("no answer holds a URL's secret, also where the format is inherited", async () => {
  const app = await startLevels();
  const below = { targets: targets.map(({ name, url }) => ({ name, url: url.replace("9900", "9901") })) };
  const answers = [
    await app.ok("PUT", "/api/webhooks?dry_run=true", { targets }),
    await app.ok("PUT", "/api/webhooks", { targets }),
    await app.ok("PUT", "/api/pairs/a/webhooks?dry_run=true", below),
    await app.ok("PUT", "/api/pairs/a/webhooks", below),
    await app.ok("PUT", "/api/pairs/a/webhooks?dry_run=true", {}),
  ];
  const views = ["explain", "resolved", "inherited"].map((view) => `/api/webhooks/${view}?scope=pair:a`);
  for (const path of [...views, "/api/pairs/a/webhooks", "/api/config", "/api/audit"])
    answers.push(await app.ok("GET", path));
  for (const { id } of (await app.ok("GET", "/api/targets")).items)
    answers.push(await app.ok("GET", `/api/targets/${id}`));
  for (const one of targets) answers.push(await app.ok("POST", "/api/previews/request", { target: one }));
  for (const answer of answers) expect(JSON.stringify(answer)).not.toContain("s3cret");
});

test("an export imports again unchanged, under a new name too, and explains without a server", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets });
  const toml = await app.ok("GET", "/api/config");
  expect(await app.ok("PUT", "/api/config", toml)).toMatchObject({ changed: false });
  expect(configurationFromToml(toml).blocks.get("global").targets).toHaveLength(targets.length);
  await app.ok("PUT", "/api/config", toml.replace('name = "slack"', 'name = "chat"'));
  expect(await urlAt(app, "global", "chat")).toBe(URLS.slack);
});

test("the stars keep the secret through an edit and an override, but not for another host", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [targets[0]] });
  const [read] = (await app.ok("GET", "/api/webhooks")).targets;
  const edited = (from, to) => ({ targets: [{ ...read, url: read.url.replace(from, to) }] });
  await app.ok("PUT", "/api/pairs/a/webhooks", edited("chat_id=1", "chat_id=2"));
  expect(await urlAt(app, "pair:a", "telegram")).toBe(URLS.telegram.replace("chat_id=1", "chat_id=2"));
  expect(pathsOf(await app.call("PUT", "/api/webhooks", edited("9900", "9901")))).toEqual(["targets.0.url"]);
  const elsewhere = await startLevels();
  expect(pathsOf(await elsewhere.call("PUT", "/api/webhooks", { targets: [read] }))).toEqual(["targets.0.url"]);
});
