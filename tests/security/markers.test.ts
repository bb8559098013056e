import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findServers } from "@/lib/install/postgres/binaries";
import { clusterUrl } from "@/lib/install/postgres/start";
import { routes } from "@/server/api/routes";
import { makeCa } from "@/tests/lib/transport/support";
import { addToken } from "@/tests/support/access";
import { freePort } from "@/tests/support/processes";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";
import { visitor } from "@/tests/support/visitor";
import { PAGES } from "./pages";

/** Nobody reads this back. */
const SECRET = "MARKSECRET";
/** In URLs, header values and templates, which admins alone read. */
const PRIVATE = "MARKPRIVATE";
/** In an event's data, which viewers do not read. */
const PAYLOAD = "MARKPAYLOAD";

const account = { provider: "gdrive", email: "work@example.com" };

function markedTargets(origin, closedOrigin, clientCert) {
  const url = (base, name) => `${base}/${name}/${PRIVATE}?key=${PRIVATE}`;
  const oauth2 = { mode: "oauth2", client_id: "app", client_secret: `${SECRET}-client` };
  const fieldsByName = {
    basic: { auth: { mode: "basic", username: "bob", password: `${SECRET}-password` } },
    bearer: { auth: { mode: "bearer", token: `${SECRET}-token` }, signature: { secret: `${SECRET}-hmac` } },
    custom: { auth: { mode: "custom", header: "X-Key", value: `${SECRET}-value` } },
    jwt: { auth: { mode: "jwt", algorithm: "HS256", key: SECRET.repeat(4) } },
    oauth2: { auth: { ...oauth2, token_url: url(origin, "token") } },
    refused: { auth: { ...oauth2, token_url: url(origin, "no-token") } },
    standard: { signature: { scheme: "standard", secret: `whsec_${SECRET.repeat(4)}` } },
    variable: { auth: { mode: "bearer", token_env: "MARKED_TOKEN" } },
    userinfo: { url: url(origin.replace("//", `//bob:${PRIVATE}@`), "userinfo") },
    template: { format: "template", template: `{"token": "${PRIVATE}", "text": "{{ event }}"}` },
    slack: { format: "slack" },
    ntfy: { format: "ntfy", url: `${origin}/${PRIVATE}?auth=${PRIVATE}` },
    closed: { url: url(closedOrigin, "closed") },
    tls: { url: url(origin.replace("http", "https"), "tls"), client_cert: clientCert },
  };
  return Object.entries(fieldsByName).map(([name, fields]) => ({
    name,
    url: url(origin, name),
    events: ["*"],
    headers: { "X-Marked": `${PRIVATE}-header` },
    ...fields,
  }));
}

/** Every read that the route table and the pages have, for every id there is. */
async function everyRead(install) {
  const all = async (path, field = "id") =>
    (await install.ok("GET", `${path}?limit=1000`)).items.map((item) => item[field]);
  const ids = {
    targets: await all("/api/targets"),
    deliveries: await all("/api/deliveries"),
    jobs: await all("/api/jobs"),
    events: await all("/api/events", "event_id"),
    pairs: await all("/api/pairs", "uid"),
    problems: await all("/api/problems"),
    sources: await all("/api/sources"),
    watches: await all("/api/watches"),
  };
  const paths = [...routes.filter(({ method }) => method === "GET").map(({ path }) => path), ...PAGES];
  return [
    ...paths.flatMap((path) => {
      const [, noun, parameter] = /(\w+)\/(\{\w+\})/.exec(path) ?? [];
      return noun ? ids[noun].map((id) => path.replace(parameter, id)) : path;
    }),
    `/api/accounts/webhooks?${new URLSearchParams(account)}`,
    "/api/audit?limit=1000",
    ...["resolved", "inherited", "explain"].map((view) => `/api/webhooks/${view}?scope=pair:photos`),
  ];
}

test("a marker in every secret, URL, header and response shows up nowhere that it should not", async () => {
  const receiver = await startReceiver(({ path }, response) => {
    const granted = path.startsWith("/token/");
    response.writeHead(granted ? 200 : 400, SECRET, { "x-reason": SECRET, location: `/${SECRET}` });
    response.end(JSON.stringify({ access_token: `${SECRET}-granted`, error: SECRET }));
  });
  const install = await startInstall({ TIERHOOK_LOG_LEVEL: "debug", MARKED_TOKEN: `${SECRET}-variable` });
  const server = await install.start("serve");
  const clientCert = makeCa().issue();
  const targets = markedTargets(receiver.url, `http://127.0.0.1:${await freePort()}`, clientCert);
  const [, bearer] = targets;

  const callers = {};
  const secrets = [SECRET, btoa(`bob:${SECRET}-password`), clientCert.key.split("\n")[2]];
  for (const role of ["admin", "operator", "viewer"]) {
    const user = { email: `${role}@example.com`, role, password: `${SECRET}-sign-in` };
    await install.ok("POST", "/api/users", user);
    callers[role] = visitor(install.url);
    await callers[role].signIn(user.password, user.password);
    await callers[role].signIn(user.email, user.password);
    secrets.push(await addToken(install, role));
  }

  // Save at all three levels, send, fail, replay, edit and rotate.
  const override = { name: "basic", headers: { "X-Level": `${PRIVATE}-level` }, auth: bearer.auth };
  await install.ok("PUT", "/api/webhooks", { defaults: { max_attempts: 2, retry_base_seconds: 0.01 }, targets });
  await install.ok("POST", "/api/accounts", account);
  await install.ok("POST", "/api/pairs", { uid: "photos", provider: account.provider, account_id: account.email });
  await install.ok("PUT", `/api/accounts/webhooks?${new URLSearchParams(account)}`, { targets: [override] });
  await install.ok("PUT", "/api/pairs/photos/webhooks", {
    targets: [override, { ...bearer, name: "own", define: true }],
  });
  const source = await install.ok("POST", "/api/sources", { name: "ci", kind: "gitlab", secret: `${SECRET}-source` });
  await install.ok("POST", "/api/watches", { name: "Builds", events: ["ci.*"], every_seconds: 3600 });
  const signed = (token) => ({ token: null, headers: { "x-gitlab-token": token } });
  await install.ok("POST", source.path, { object_kind: "push", ref: PAYLOAD }, signed(`${SECRET}-source`));
  expect((await install.call("POST", source.path, {}, signed(`${SECRET}-wrong`))).status).toBe(401);
  const event = { event: "sync.failed", data: { error: PAYLOAD } };
  await install.ok("POST", "/api/events", [event, { ...event, scope: { pair_id: "photos", account } }]);
  const deadLetters = async () => (await install.ok("GET", "/api/deliveries?state=dead_letter")).items.length;
  await expect.poll(deadLetters).toBe(2 * targets.length + 1);
  await install.ok("POST", "/api/deliveries/replay", { filter: {} });
  const lanes = Object.fromEntries((await install.ok("GET", "/api/targets")).items.map(({ name, id }) => [name, id]));
  await install.ok("PATCH", `/api/targets/${lanes.custom}`, { url: `${bearer.url}&edited`, auth: bearer.auth });
  secrets.push((await install.ok("POST", `/api/targets/${lanes.standard}/rotate-secret`)).signing_secret);

  const sent = JSON.stringify(receiver.requests.map(({ path, headers, text }) => [path, headers, text]));
  for (const marker of [`${SECRET}-token`, `${SECRET}-granted`, `${SECRET}-variable`, secrets[1], PRIVATE, PAYLOAD]) {
    expect(sent).toContain(marker);
  }

  const hidden = [...secrets, PRIVATE, source.path.slice("/in/".length), btoa(`bob:${PRIVATE}`)];
  const expectNone = (markers, text, where) =>
    expect
      .soft(
        markers.filter((marker) => text.toLowerCase().includes(marker.toLowerCase())),
        where,
      )
      .toEqual([]);

  const mistakes = [
    { url: `ftp://127.0.0.1/${PRIVATE}` },
    { url: `${PRIVATE} is no URL` },
    { headers: { "X-Bad": `${PRIVATE}\u{1F600}` } },
    { auth: { mode: "bearer", token: `${SECRET}\n\u{1F600}` } },
    { auth: { mode: "jwt", algorithm: "RS256", key: SECRET } },
    { auth: { mode: "bearer", password: SECRET } },
    { signature: { scheme: "standard", secret: `${SECRET}!` } },
    { client_cert: { cert: clientCert.cert, key: SECRET } },
  ];
  const refusals = [
    ...mistakes.map((fields) => ["/api/webhooks", { targets: [{ ...bearer, ...fields }] }]),
    ["/api/webhooks", `{"targets": [{"auth": {"token": ${SECRET}}}]}`],
    ["/api/config", `[[webhooks.targets]]\nurl = "${bearer.url}"\nauth = { token = ${SECRET} }`],
    ["/api/config", `[[webhooks.targets]]\nurl = "${bearer.url}"\nauth = "${SECRET}"`],
  ];
  for (const [path, body] of refusals) {
    const { status, text } = await install.call("PUT", path, body);
    expect([400, 422], JSON.stringify(body)).toContain(status);
    expectNone(hidden, text, `the refusal of ${JSON.stringify(body)}`);
  }

  for (const { name } of targets) {
    const { status, text } = await callers.operator.visit("/api/webhooks/test", { json: { scope: "global", name } });
    expect(status).toBe(200);
    expectNone(hidden, text, `the test of ${name}`);
    const paused = await callers.operator.visit(`/api/targets/${lanes[name]}`, {
      method: "PATCH",
      json: { state: "paused" },
    });
    expectNone(hidden, paused.text, `pausing ${name}`);
  }

  const read = { admin: "", operator: "", viewer: "" };
  const hiddenFrom = { admin: secrets, operator: hidden, viewer: [...hidden, PAYLOAD] };
  for (const path of await everyRead(install)) {
    for (const [role, caller] of Object.entries(callers)) {
      const { text, headers } = await caller.visit(path);
      const markers = hiddenFrom[/^\/(metrics|api\/audit)/.test(path) ? "viewer" : role];
      expectNone(markers, text + JSON.stringify(headers), `${path} as ${role}`);
      read[role] += text;
    }
  }
  expect(read.admin).toContain(PRIVATE);
  expect(read.operator).toContain(PAYLOAD);
  expect(read.viewer).toContain("X-Marked");

  const pgDump = join(findServers(process.env.TIERHOOK_PG_BIN)[0].binDir, "pg_dump");
  const dump = execFileSync(pgDump, [await clusterUrl(install.dataDir)], { encoding: "utf8" });
  expect(dump).toContain(PAYLOAD);
  expectNone(hidden, dump, "pg_dump");
  await server.stop();
  expect(server.output()).toContain("global|closed");
  // The logger's last defence must have had nothing to do.
  expectNone([...hidden, PAYLOAD, "[secret]"], server.output(), "the log");
}, 180_000);
