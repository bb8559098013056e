import { execFileSync } from "node:child_process";
import { FIELD_LIST, isOfUse } from "../../lib/config/fields";
import { agree, button, dialog, field, globalTargets, unfold } from "./support/config";
import { expect, test } from "./support/fixtures";
import { addTargets, DOCUMENTS, postEvents } from "./support/scene";
import { expectSound } from "./support/sound";

const FOLDS = [
  "More settings",
  "Authentication and",
  "Headers",
  "Condition",
  "Body",
  "Sending and",
  "Queue",
  "TLS and",
];
const tick = (form, name) => form.getByRole("checkbox", { name, exact: true });
const radio = (form, name) => form.getByRole("radio", { name, exact: true });

test("has every field, shows errors at theirs, tests the draft, and saves only what was set", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await addTargets(install, receiver, { taken: {} });
  await page.goto("/config?add=1");
  const form = dialog(page, "Add a target");
  const settings = () => form.locator("[data-setting]").evaluateAll((all) => all.map((one) => one.dataset.setting));
  await expect(radio(form, "Whatever goes wrong")).toBeChecked();
  const forPerson = await settings();
  await radio(form, "Send to a program").click();
  await expect(radio(form, "The usual events")).toBeChecked();
  await field(form, "Name").fill("taken");
  await button(form, "Add target").click();
  await expect(field(form, "Name")).toHaveAccessibleDescription(/already has a target of this name/);

  await field(form, "Name").fill("bus");
  for (const title of FOLDS) await unfold(form, title);
  await field(form, "Service").selectOption("Template");
  await button(form, "Read it from a variable").click();
  expect(new Set([...forPerson, ...(await settings())])).toEqual(
    new Set(FIELD_LIST.flatMap(({ name, kind }) => (kind === "own" || !isOfUse(name, receiver.url) ? [] : name))),
  );
  await button(form, "Type the URL").click();
  await field(form, "URL").fill(receiver.url.replace("http", "ftp"));
  await field(form, "Service").selectOption("Webhook");
  await field(form, "Authentication mode").selectOption("bearer");
  await field(form, "Attempts").fill("many");
  await field(form, "Give up after").fill("400");
  await button(form, "Add a header").click();
  await page.keyboard.type("Host");
  await field(form, "Value of header 1").fill("work");
  await button(form, "Sending and retries").click();
  await button(form, "Add target").click();

  await expect(field(form, "URL")).toBeFocused();
  await expect(field(form, "URL")).toHaveAccessibleDescription(/^[^.]*http/);
  await expect(field(form, "Token")).toHaveAccessibleDescription(/Fill this in/);
  await expect(field(form, "Attempts")).toBeVisible();
  await expect(field(form, "Attempts")).toHaveAccessibleDescription(/Use a number/);
  await expect(field(form, "Attempts")).toHaveValue("many");
  await expect(field(form, "Give up after")).toHaveAccessibleDescription(/at most 365 days/);
  await expect(field(form, "Name of header 1")).toHaveAttribute("aria-invalid", "true");
  await expectSound(page);

  await field(form, "URL").fill(`${receiver.url}/bus`);
  await expect(field(form, "Include paths")).toHaveAccessibleDescription(/keeps back a source's words/);
  await field(form, "Give up after").fill("1.5");
  await field(form, "Token").fill("bus-token");
  await field(form, "Attempts").fill("");
  await field(form, "Breaker threshold").fill("0");
  await field(form, "Name of header 1").fill("X-Tenant");
  await field(form, "Verify TLS").dblclick();
  await radio(form, "Let me choose").click();
  await tick(form, "All but sources and Tierhook, future types too").click();
  await tick(form, "file.moved").click();
  await expect(tick(form, "All file events")).toBeChecked({ indeterminate: true });
  await tick(form, "file.moved").click();
  await tick(form, "All file events").click();
  await field(form, "Another type or pattern").fill("tierhook.watch.*");
  await page.keyboard.press("Enter");
  await expect(tick(form, "tierhook.watch.*")).toBeChecked();
  await expect(field(form, "Tell me here when something breaks")).not.toBeChecked();
  await field(form, "Tell me here when something breaks").click();
  await expect(field(form, "Tell me here when something breaks")).toBeChecked();
  await button(form, "Test").click();
  await expect(form.getByText("The test arrived")).toBeVisible();
  expect(receiver.requests[0].headers).toMatchObject({ authorization: "Bearer bus-token", "x-tenant": "work" });
  expect(await globalTargets(install)).toHaveLength(1);

  await page.keyboard.press("Escape");
  await button(dialog(page, "Discard your changes?"), "Keep editing").click();
  await button(form, "Add target").click();
  await button(dialog(page, "Signing secret of bus"), "Done").click();
  expect((await globalTargets(install))[1]).toEqual({
    name: "bus",
    url: `${receiver.url}/bus`,
    events: ["*", "tierhook.*"],
    events_remove: ["file.*"],
    headers: { "X-Tenant": "work" },
    auth: { mode: "bearer", token: null, token_set: true },
    signature: { scheme: "standard", secret: null, secret_set: true },
    max_age_seconds: 129_600,
    breaker_threshold: 0,
  });
});

test("saves each auth mode, and keeps a stored secret until one is typed", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await addTargets(install, receiver, { bus: { auth: { mode: "bearer", token: "first-token" } } });
  await page.goto("/config");
  const form = dialog(page, "bus");
  async function edit(change, { dropsSecret = false } = {}) {
    await button(page, "Edit bus").click();
    await unfold(form, "Authentication and");
    await change();
    await button(form, "Save").click();
    if (dropsSecret) await agree(page, "Save bus?", "Save");
    await expect(form).toHaveCount(0);
    return (await globalTargets(install))[0];
  }
  async function fill(mode, values) {
    await field(form, "Authentication mode").selectOption(mode);
    for (const [label, value] of Object.entries(values)) {
      await (/Kept in|Algorithm/.test(label) ? field(form, label).selectOption(value) : field(form, label).fill(value));
    }
  }
  async function sent() {
    await install.ok("POST", "/api/webhooks/test", { name: "bus" });
    return receiver.requests.at(-1).headers;
  }

  await edit(async () => {
    await expect(field(form, "Token")).toHaveValue("");
    await expect(field(form, "Token")).toHaveAccessibleDescription("It is saved. Typing here changes it.");
    await fill("basic", {});
    await fill("bearer", { Token: "thought better of it" });
    await field(form, "Token").fill("");
    await unfold(form, "Queue");
    await field(form, "Concurrency").fill("2");
  });
  expect((await sent()).authorization).toBe("Bearer first-token");
  await edit(() => fill("bearer", { Token: "second-token" }));
  expect((await sent()).authorization).toBe("Bearer second-token");

  // The stored token follows the URL to another host only if the user says so.
  await button(page, "Edit bus").click();
  await field(form, "URL").fill(`${receiver.url.replace("127.0.0.1", "localhost")}/moved`);
  await button(form, "Test").click();
  await expect(field(form, "URL")).toHaveAccessibleDescription(/another host/);
  expect(receiver.requests.at(-1).path).toBe("/bus");
  await button(form, "Send them there").click();
  await button(form, "Test").click();
  await expect(form.getByText("The test arrived")).toBeVisible();
  expect(receiver.requests.at(-1)).toMatchObject({ path: "/moved", headers: { authorization: "Bearer second-token" } });
  await field(form, "URL").fill(`${receiver.url}/bus`);
  await button(form, "Cancel").click();

  await edit(() => fill("basic", { Username: "me", Password: "secret" }), { dropsSecret: true });
  expect((await sent()).authorization).toBe(`Basic ${btoa("me:secret")}`);

  const custom = await edit(
    () => fill("custom", { Header: "X-Key", "Value: Kept in": "A variable", Value: "NAS_KEY" }),
    { dropsSecret: true },
  );
  expect(custom.auth).toEqual({ mode: "custom", header: "X-Key", value_env: "NAS_KEY" });
  const claims = { "Extra claims": '{"tenant":"work"}', "Lifetime in seconds": "60" };
  const jwt = await edit(() =>
    fill("jwt", { Algorithm: "ES256", "Key: Kept in": "A file", Key: "/etc/bus.pem", ...claims }),
  );
  expect(jwt.auth).toEqual({
    mode: "jwt",
    algorithm: "ES256",
    key_file: "/etc/bus.pem",
    ttl_seconds: 60,
    extra_claims: { tenant: "work" },
  });

  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bus -keyout -";
  const pems = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
  const [key, cert] = pems.split(/(?=-----BEGIN)/);
  const last = await edit(async () => {
    await unfold(form, "TLS and");
    await field(form, "Mutual TLS").selectOption("on");
    await field(form, "Certificate").fill(cert);
    await field(form, "Private key").fill(key);
    await fill("oauth2", { "Token URL": `${receiver.url}/token`, "Client ID": "id", "Client secret": "client-secret" });
    await field(form, "Signature scheme").selectOption("hmac");
    await field(form, "Signing secret").fill("signing-secret");
    await field(form, "Hash").selectOption("sha512");
    await unfold(form, "Queue");
    await field(form, "Batching").selectOption("on");
    await field(form, "Most events").fill("20");
  });
  expect(last).toMatchObject({
    auth: { mode: "oauth2", token_url: `${receiver.url}/token`, client_id: "id", client_secret_set: true },
    signature: { scheme: "hmac", algorithm: "sha512", secret_set: true },
    client_cert: { cert, key: null, key_set: true },
    batch: { max_events: 20, max_wait_seconds: 5 },
    concurrency: 2,
  });

  await button(page, "Edit bus").click();
  await unfold(form, "Authentication and");
  await field(form, "Token URL").fill(`${receiver.url.replace("127.0.0.1", "localhost")}/other-token`);
  await button(form, "Test").click();
  await expect(form.getByRole("alert")).toContainText("given for another host");
  expect(receiver.requests.at(-1).path).toBe("/bus");
  await button(form, "Confirm and test").click();
  await expect.poll(() => receiver.requests.at(-1).path).toBe("/other-token");
  await field(form, "Signature scheme").selectOption("none");
  await expect(form.getByText("Saving deletes the stored secret")).toBeVisible();
});

test("previews each preset as it is typed, and tries a condition on recent events", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await postEvents(install, 2, "clean", { data: { errors: 0 } });
  await postEvents(install, 1, "failed", { data: { errors: 3 } });
  await page.goto("/config?scope=pair:documents&add=1");
  const form = dialog(page, "Add a target");
  const [body, message] = [form.getByRole("region", { name: "request body" }), form.getByRole("figure")];
  const preset = (name) => field(form, "Service").selectOption(name);
  await radio(form, "Send to a program").click();
  await expect(body).toContainText('"event": "deletion.blocked"');

  await preset("Template");
  await field(form, "Template").fill('{"n": "{{ event | upcase }}"}');
  await expect(body).toContainText('"n": "DELETION.BLOCKED"');
  await field(form, "Template").fill("{\n{% if %}");
  await expect(form.getByRole("status").filter({ hasText: "No preview" })).toContainText(/line 2/i);
  await preset("Home Assistant");
  await expect(field(form, "URL")).toHaveAttribute("placeholder", /api\/webhook/);
  await radio(form, "Tell a person").click();
  for (const name of ["Gotify", "Slack", "Discord", "ntfy"]) {
    await preset(name);
    await expect(message).toContainText("Deletion blocked in Documents");
  }
  await expect(message).toContainText("landlord.odt");
  await unfold(form, "More settings");
  await unfold(form, "Body");
  await field(form, "Include paths").click();
  await expect(message).not.toContainText("landlord.odt");

  await radio(form, "Let me choose").click();
  await tick(form, "sync.completed").click();
  await unfold(form, "Condition");
  await field(form, "Send only if").fill("data.errors > 0");
  await expect(form.getByText("1 of the last 3 events would meet it.")).toBeVisible();
  await expectSound(page);

  await field(form, "Name").fill("phone");
  await field(form, "URL").fill(`${receiver.url}/alerts`);
  await button(form, "Add target").click();
  await agree(page, "Add phone?", "Add target");
  expect((await install.ok("GET", `/api/pairs/${DOCUMENTS.pair_id}/webhooks`)).targets).toEqual([
    {
      name: "phone",
      define: true,
      url: `${receiver.url}/alerts`,
      events: ["sync.completed"],
      when: "data.errors > 0",
      format: "ntfy",
      include_paths: false,
    },
  ]);
});

test("overwrites nothing when someone else saved meanwhile", async ({ page, install, receiver, expectedErrors }) => {
  expectedErrors.push(/status of 412/);
  await addTargets(install, receiver, { bus: {} });
  await page.goto("/config?target=bus");
  const form = dialog(page, "bus");
  await field(form, "URL").fill(`${receiver.url}/mine`);
  await addTargets(install, receiver, { bus: { max_attempts: 3 }, theirs: {} });
  const theirs = await globalTargets(install);

  await button(form, "Save").click();
  await expect(form.getByText("Someone else saved this level meanwhile")).toBeVisible();
  await expectSound(page);
  expect(await globalTargets(install)).toEqual(theirs);

  await button(form, "Load their changes").click();
  await expect(field(form, "Attempts")).toHaveValue("3");
  await button(form, "Save").click();
  await expect(form).toHaveCount(0);
  expect(await globalTargets(install)).toEqual([{ ...theirs[0], url: `${receiver.url}/mine` }, theirs[1]]);
});

test("asks before credentials follow a URL, removes what is inherited, and survives Back", async ({
  page,
  install,
  receiver,
}) => {
  const inherited = {
    events: ["sync.completed", "conflict.detected", "deletion.blocked"],
    url: `${receiver.url.replace("//", "//me:hunter2@")}/bus`,
    headers: { "X-Key": "k" },
    signature: { secret_env: "NO_SUCH_SECRET" },
    when: "data.errors > 0",
  };
  await addTargets(install, receiver, { bus: inherited });
  await install.ok("POST", "/api/accounts", { provider: "gdrive", email: "me@example.com" });
  const block = "/api/accounts/webhooks?provider=gdrive&email=me@example.com";
  await page.goto("/config?scope=account:gdrive:me@example.com");
  await expect(page.getByRole("region", { name: "bus" })).toContainText("//me:********@");
  await button(page, "Edit bus").click();
  const form = dialog(page, "bus");
  await expect(form.getByText("NO_SUCH_SECRET is not set")).toBeVisible();
  await expect(form.getByText(/^conflict.detected\. Under Condition/)).toBeVisible();

  await unfold(form, "Condition");
  await button(form, "Override Condition applies to").click();
  await tick(form, "Limit the condition to sync.completed").click();
  await expect(form.getByRole("list", { name: "The condition by type" })).toContainText(
    "conflict.detectedAlways passes",
  );
  await expect(form.getByText("The condition never passes")).toHaveCount(0);
  await expectSound(page);
  await button(form, "Reset Condition applies to").click();
  await button(form, "Override Send only if").click();
  await field(form, "Send only if").fill("");

  await button(form, "Override URL").click();
  await field(form, "URL").fill("http://127.0.0.1:9/other");
  await page.goBack();
  await button(dialog(page, "Discard your changes?"), "Keep editing").click();
  await button(form, "Save").click();
  await expect(field(form, "URL")).toHaveAccessibleDescription(/another host/);
  await button(form, "Leave them out").click();
  await button(form, "Save").click();
  await agree(page, "Save bus?", "Save");
  await expect(form).toHaveCount(0);
  await expect(page).not.toHaveURL(/target=/);
  expect((await install.ok("GET", block)).targets).toEqual([
    { name: "bus", url: "http://127.0.0.1:9/other", headers_remove: ["X-Key"], fields_remove: ["signature", "when"] },
  ]);
  await button(page, "Reset Condition of bus").click();
  await agree(page, "Reset Condition of bus?", "Reset");
  expect((await install.ok("GET", block)).targets[0].fields_remove).toEqual(["signature"]);
});
