// Mail servers, brokers and chats as a running installation meets them.
import { expect, onTestFinished, test } from "vitest";
import { claimFor } from "@/lib/policy/pace";
import { listenBroker } from "@/tests/support/broker";
import { listenMailServer, reply } from "@/tests/support/mail-server";
import { startRunning } from "@/tests/support/running";
import { makeCa, targetOf } from "./support";

async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

const mailTo = (url, ...to) => ({ url, format: "email", email: { from: "nas@example.com", to } });

test("an event arrives over STARTTLS, smtps and mqtts, and a broker's limit makes a dead letter", async () => {
  const ca = makeCa();
  const identity = ca.issue();
  const starttls = await started(listenMailServer({ ...identity, authOptional: false, allowInsecureAuth: false }));
  const smtps = await started(listenMailServer({ ...identity, authOptional: false, secure: true }));
  const config = "allow_anonymous true\ncertfile cert\nkeyfile key\nmessage_size_limit 2000";
  const broker = await started(listenBroker({ config, files: identity }));
  const login = { ca_cert: ca.pem, auth: { mode: "basic", username: "nas", password: "open sesame" } };
  const app = await startRunning({
    starttls: { ...mailTo(starttls.url, "me@x"), ...login, events: ["deletion.blocked"] },
    smtps: { ...mailTo(`smtps://127.0.0.1:${smtps.port}`, "me@x"), ...login, events: ["deletion.blocked"] },
    mqtts: { url: `mqtts://127.0.0.1:${broker.port}/{{ event }}`, ca_cert: ca.pem, breaker_threshold: 1 },
  });
  await app.post({ event: "deletion.blocked" });
  await app.reaches(Array(3).fill("delivered"));
  for (const { mails, logins } of [starttls, smtps]) {
    expect(mails).toMatchObject([{ subject: "Deletion blocked", secure: true }]);
    expect(logins).toEqual([{ username: "nas", secure: true }]);
  }
  await expect.poll(() => broker.published).toEqual([{ topic: "deletion.blocked", qos: 1 }]);

  await app.post({ event: "file.uploaded", data: { path: "x".repeat(3000) } });
  await app.reaches(["delivered", "dead_letter"], "mqtts");
  expect((await app.deliveries("mqtts"))[1]).toMatchObject({ error_code: "mqtt_too_large", attempts: 1 });
  expect(await app.lane("mqtts")).toMatchObject({ breaker_opened_at: null });
});

test("of two recipients, the one who is put off gets the mail later, and the other only once", async () => {
  let deferrals = 3;
  const onRcptTo = ({ address }, _session, done) => done(address === "late@x" && deferrals-- > 0 ? reply(450) : null);
  const { url, mails } = await started(listenMailServer({ onRcptTo }));
  const app = await startRunning({ mail: { ...mailTo(url, "me@x", "late@x"), breaker_threshold: 2 } });
  await app.post({ event: "deletion.blocked" });
  await app.reaches(["delivered"]);
  expect(mails.map(({ recipients }) => recipients)).toEqual([["me@x"], ["late@x"]]);
  const [{ history }] = await app.deliveries();
  expect(history.map(({ note }) => note)).toEqual([...Array(3).fill("It has not reached late@x."), undefined]);
});

const telegram = (bot, query) => ({ format: "telegram", url: `https://t.example/bot${bot}/sendMessage?${query}` });
const matrix = (room, token) => ({
  format: "matrix",
  url: `https://m.example/_matrix/client/v3/rooms/${room}`,
  auth: { mode: "bearer", token },
});
const at = (format, path) => ({ format, url: `https://a.example/${path}` });

test.each([
  [telegram("1:SECRET", "chat_id=1"), telegram("1:SECRET", "chat_id=1&message_thread_id=2"), true],
  [telegram("1:SECRET", "chat_id=1"), telegram("1:SECRET", "chat_id=2"), false],
  [telegram("1:SECRET", "chat_id=1"), telegram("2:SECRET", "chat_id=1"), false],
  [matrix("!a", "SECRET"), matrix("!b", "SECRET"), true],
  [matrix("!a", "SECRET"), matrix("!a", "other"), false],
  [at("slack", "services/SECRET"), at("slack", "services/other"), false],
  [at("discord", "api/webhooks/1/SECRET"), at("discord", "api/webhooks/2/other"), false],
  [at("ntfy", "one"), at("ntfy", "other"), true],
])("targets share a pace only where their service counts them together: %#", (one, other, shared) => {
  const keys = [one, other].map((fields) => claimFor(targetOf(fields.url, fields), false).key);
  expect(keys[0] === keys[1]).toBe(shared);
  expect(keys[0]).not.toContain("SECRET");
});
