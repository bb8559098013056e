import { exec } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { commandFor } from "@/components/deliveries/command";
import { listenBroker } from "../support/broker";
import { listenMailServer, reply } from "../support/mail-server";
import { numbered, startRunning } from "../support/running";

async function startMailing(to, options?) {
  const server = await listenMailServer(options);
  onTestFinished(() => server.close());
  const fields = (to) => ({
    url: server.url,
    format: "email",
    email: { from: "nas@example.com", to },
    collapse_seconds: 0,
  });
  const app = await startRunning({ mail: fields(to) });
  const target = async () => (await app.ok("GET", "/api/targets")).items[0];
  return { ...app, server, target, mailTo: (to) => app.configure({ mail: fields(to) }) };
}

async function firstDelivery(app) {
  const { items } = await app.ok("GET", "/api/deliveries");
  return app.ok("GET", `/api/deliveries/${items.at(-1).id}`);
}

test("a partly refused mail is delivered, and the delivery, the target and a test say who was refused", async () => {
  const app = await startMailing(["me@example.com", "550@example.com"]);
  await app.post({ event: "deletion.blocked" });
  await app.reaches(["delivered"]);
  const words = "The mail server refused 550@example.com, and took the mail for the others.";
  const { history, request } = await firstDelivery(app);
  expect(history).toMatchObject([{ status: null, category: null, note: words }]);
  expect(await app.target()).toMatchObject({ health: "degraded", reason: { cause: words } });
  const tested = await app.ok("POST", "/api/webhooks/test", { scope: "global", name: "mail" });
  expect(tested).toMatchObject({ ok: true, doubt: expect.stringContaining(words) });

  await promisify(exec)(commandFor(request).text.replace(/--mail-rcpt '?550\S+/, ""));
  const [sent, , copied] = app.server.mails;
  expect(request.headers["Message-ID"]).toBe(sent.messageId);
  expect([copied.subject, copied.text.trim()]).toEqual([sent.subject, sent.text.trim()]);

  await app.mailTo(["me@example.com"]);
  expect(await app.target()).toMatchObject({ health: "healthy", reason: null });
  await app.post({ event: "deletion.blocked" });
  await app.reaches(["delivered", "delivered"]);
  expect((await app.lane("mail")).refused_recipients).toEqual([]);
});

test("a 4xx is retried and a 5xx is a dead letter, grouped by its cause", async () => {
  const codes = [451, 0, 554, 552];
  const onData = (stream, _session, done) =>
    stream.resume().on("end", () => done(codes[0] ? reply(codes.shift()) : codes.shift() && null));
  const app = await startMailing(["me@example.com"], { onData });
  await app.post(numbered(1));
  await app.reaches(["delivered"]);
  await app.post(numbered(2, { prefix: "dead" }));
  await app.reaches(["delivered", "dead_letter", "dead_letter"]);
  expect((await firstDelivery(app)).history).toMatchObject([
    { category: "mail_deferred", status: 451 },
    { category: null },
  ]);
  const { items } = await app.ok("GET", "/api/dead-letters");
  expect(items.map(({ filter }) => filter.cause).sort()).toEqual(["mail_content_refused", "mail_too_large"]);
});

test("a reply that in HTTP would refuse one payload makes a mail server down", async () => {
  const app = await startMailing(["422@example.com"]);
  await app.sql(`update lanes set breaker_failures = 3, last_failure_category = 'mail_deferred', last_failure_status = 422,
                 last_failure_code = 'mail_deferred'`);
  await app.sql(
    "insert into lane_tallies (lane_id, state, category, writer, count) select id, 'dead_letter', 'mail_deferred', 0, 1 from lanes",
  );
  expect((await app.target()).health).toBe("down");
  await app.sql("update lanes set last_failure_code = 'mail_content_refused'");
  expect((await app.target()).health).not.toBe("down");
});

test("a delivery to a broker shows its topic, and its command publishes there too", async () => {
  const broker = await listenBroker();
  onTestFinished(() => broker.close());
  const app = await startRunning({ bus: { url: `${broker.url}/home/{{ data.path }}`, retain: true } });
  await app.post({ event: "deletion.blocked", data: { path: "it's a/b" } });
  await app.reaches(["delivered"]);
  const { request } = await firstDelivery(app);
  expect(request.headers).toEqual({ Topic: "home/it's a_b", QoS: "1", Retain: "yes" });
  await promisify(exec)(commandFor(request).text);
  await expect.poll(() => broker.published).toEqual(Array(2).fill({ topic: "home/it's a_b", qos: 1 }));
});
