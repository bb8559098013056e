import { expect, test } from "vitest";
import { edited } from "@/cli/target-edits";
import { parseCredential } from "@/lib/config-edit/parse-credential";
import { ACCOUNT_BLOCK, pathsOf, startLevels, target, URL } from "@/tests/support/levels";

const TOML = { headers: { "content-type": "application/toml" } };
const batch = { max_events: 5, max_wait_seconds: 1 };

test("a lower level removes inherited fields, through an export too, and the next may set them again", async () => {
  const app = await startLevels();
  const bus = target({ when: "false", signature: { secret: "s3cret" } });
  await app.ok("PUT", "/api/webhooks", { defaults: { batch }, targets: [bus] });
  const entry = edited({ name: "bus" }, { url: `${URL}/own`, set: ["fields_remove=signature,when,batch"] });
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [entry] });
  await app.ok("PUT", "/api/pairs/b/webhooks", { targets: [{ name: "bus", when: "true" }] });
  await app.ok("PUT", "/api/config", (await app.call("GET", "/api/config")).text, TOML);

  const at = async (scope) => {
    const { signature, when, batch } = (await app.ok("GET", `/api/webhooks/explain?scope=${scope}`)).targets[0]
      .effective;
    return { signed: Boolean(signature), when, batch };
  };
  expect(await at("global")).toEqual({ signed: true, when: "false", batch });
  expect(await at("pair:a")).toEqual({ signed: false });
  expect(await at("pair:b")).toEqual({ signed: false, when: "true" });
  const { steps } = (await app.ok("GET", "/api/webhooks/explain?scope=pair:a")).targets[0];
  expect(steps[1]).toMatchObject({ summary: "sets url; does without signature, when, batch", from_defaults: [] });

  const refused = async (own) =>
    pathsOf(await app.call("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "bus", ...own }] }));
  expect(await refused({ fields_remove: ["batch"] })).toEqual(["targets.0.batch"]);
  expect(await refused({ fields_remove: ["when"], when: "true" })).toEqual(["targets.0.when"]);
  expect(await refused({ fields_remove: ["url"] })).toEqual(["targets.0.fields_remove.0"]);
});

test.each([
  ["auth", "token", { mode: "bearer", token: " " }],
  ["auth", "key", { mode: "jwt", algorithm: "HS256", key: "k".repeat(31) }],
  ["signature", "secret", { scheme: "standard", secret: "whsec_YQ==" }],
])("a weak %s.%s is refused when it is new, and kept when it is stored", (field, path, weak) => {
  expect(parseCredential(field, weak).errors).toMatchObject([{ path }]);
  expect(parseCredential(field, weak, weak).value).toEqual(weak);
  expect(parseCredential(field, { ...weak, [path]: null, [`${path}_set`]: true }, weak).value).toEqual(weak);
});
