import { syncBuiltinESMExports } from "node:module";
import { createServer, Socket } from "node:net";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { targetProblems } from "@/lib/transport/check-target";
import { explainFailure } from "@/lib/transport/explain-failure";
import { DELETION, stored } from "@/tests/lib/payload/support";
import { listenMailServer, reply } from "@/tests/support/mail-server";
import { failed, listen, makeCa, startEventSender, targetOf, watchSockets } from "./support";

const EMAIL = { from: "Our NAS <nas@example.com>", to: ["me@example.com"] };
const AUTH = { mode: "basic", username: "nas", password: "open sesame" };
const mailTo = (url, fields = {}) => targetOf(url, { format: "email", email: EMAIL, ...fields });

async function startMailServer(options?) {
  const server = await listenMailServer(options);
  onTestFinished(() => server.close());
  return server;
}

test.each(["smtp", "smtps"])("over %s, a blocked deletion arrives after TLS and a login", async (scheme) => {
  const ca = makeCa();
  const { port, mails, logins } = await startMailServer({ ...ca.issue(), secure: scheme === "smtps" });
  const [url, send] = [`${scheme}://127.0.0.1:${port}`, startEventSender({ TIERHOOK_REQUIRE_HTTPS: "true" })];
  expect(await send(mailTo(url, { auth: AUTH }), DELETION)).toEqual(failed("network_error", "tls_untrusted"));
  expect(logins).toEqual([]);

  const event = { ...DELETION, link: "https://nas.example/?a=1&b='2'" };
  expect(await send(mailTo(url, { auth: AUTH, ca_cert: ca.pem }), event)).toMatchObject({ delivered: true });
  expect(logins).toEqual([{ username: "nas", secure: true }]);
  const [mail] = mails;
  expect(mail).toMatchObject({ secure: true, recipients: EMAIL.to });
  expect(mail.headers.get("priority")).toBe("high");
  expect(mail.from.value).toEqual([{ name: "Our NAS", address: "nas@example.com" }]);
  expect(mail.subject).toBe("Deletion blocked in Documents: 4,213 of 5,001 files, 84 %");
  expect(mail.text).toContain(`\n\n${event.link}`);
  expect(mail.html).toContain('<a href="https://nas.example/?a=1&#38;b=&#39;2&#39;">');
  expect(await send(mailTo(url, { verify_tls: false }), event)).toMatchObject({ delivered: true });
});

test("STARTTLS checks the host's name, and shows the client certificate", async () => {
  const ca = makeCa();
  const send = startEventSender();
  const misnamed = await startMailServer(ca.issue({ hosts: "DNS:other.test" }));
  expect(await send(mailTo(misnamed.url, { ca_cert: ca.pem }))).toEqual(failed("network_error", "tls_wrong_host"));
  const names = [];
  const onSecure = (socket, _session, done) => names.push(socket.getPeerCertificate().subject?.CN) && done();
  const { url } = await startMailServer({ ...ca.issue(), ca: ca.pem, requestCert: true, onSecure });
  await send(mailTo(url, { ca_cert: ca.pem, client_cert: ca.issue({ name: "worker" }) }));
  expect(names).toEqual(["worker"]);
});

test("without TLS a password goes to loopback only, and nothing goes where TLS is required", async () => {
  const { url, mails, logins } = await startMailServer();
  const strict = startEventSender({ TIERHOOK_REQUIRE_HTTPS: "true" });
  expect(await strict(mailTo(url))).toEqual(failed("egress_denied", "https_required"));
  const send = startEventSender();
  expect(await send(mailTo(url), DELETION, { allowPrivateAddresses: false })).toEqual(
    failed("egress_denied", "address_private"),
  );

  // The connection is to loopback, and only says that it is not.
  const peer = vi.spyOn(Socket.prototype, "_getpeername").mockReturnValue({ address: "192.0.2.1", port: 1 });
  const outcome = await send(mailTo(url, { auth: AUTH })).finally(() => peer.mockRestore());
  expect(outcome).toEqual(failed("network_error", "mail_no_tls"));
  expect([mails, logins]).toEqual([[], []]);
  expect(await send(mailTo(url.replace("//", "//nas:open%20sesame@")))).toMatchObject({ delivered: true });
  expect(logins).toEqual([{ username: "nas", secure: false }]);
});

test("a file's name stays text in the subject, the headers and the HTML", async () => {
  const { url, mails } = await startMailServer();
  const send = startEventSender();
  await send(
    mailTo(url),
    stored("file.uploaded", { path: "@everyone <b>[x](y)\r\nBcc: a@b\r\n.\r\n=?UTF-8?B?eA==?=" }),
  );
  const [{ subject, html, text, headers, recipients }] = mails;
  const shown = "@everyone <b>[x](y) Bcc: a@b . =?UTF-8?B?eA==?=";
  expect(subject).toContain(shown);
  expect(text).toContain(shown);
  expect(html).toContain("@everyone &#60;b&#62;[x](y)");
  expect(html).not.toContain("<b>");
  expect([headers.has("bcc"), recipients]).toEqual([false, EMAIL.to]);
});

test("the Message-ID is the same on every attempt, and another for another event or target", async () => {
  const { url, mails } = await startMailServer();
  const send = startEventSender();
  await send(mailTo(url));
  await send(mailTo(url), DELETION, { attempt: 2, now: Date.now() + 5000 });
  await send(mailTo(url), { ...DELETION, event_id: "a>\r\nb" });
  await send(mailTo(url, { name: "other" }));
  const ids = mails.map(({ messageId }) => messageId);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
  for (const id of ids) expect(id).toMatch(/^<\w{32}@example\.com>$/);
});

test("a recipient who is put off is tried again alone, until they have it or are refused for good", async () => {
  const answers = { "late@x": 450, "gone@x": 550 };
  const onRcptTo = ({ address }, _session, done) => done(answers[address] ? reply(answers[address]) : null);
  const { url, mails } = await startMailServer({ onRcptTo });
  const to = (...recipients) => mailTo(url, { email: { ...EMAIL, to: recipients } });
  const [all, send] = [to("me@x", "late@x", "gone@x"), startEventSender()];
  const putOff = { error_code: "mail_recipient_deferred", status: 450, retry: true, countsForBreaker: false };

  const first = await send(all);
  expect(first).toMatchObject({ ...putOff, note: "It has not reached late@x, gone@x." });
  const second = await send(all, DELETION, { reached: first.reached });
  expect(second).toMatchObject(putOff);
  const { reached } = await send({ ...all, url: "" }, DELETION, { reached: second.reached });
  expect(await send(to("me@x"), DELETION, { reached })).toMatchObject({ delivered: true });
  answers["late@x"] = 550;
  expect(await send(all, DELETION, { reached })).toMatchObject({ delivered: true, refused: ["late@x", "gone@x"] });
  answers["late@x"] = 0;
  expect(await send(all, DELETION, { reached })).toMatchObject({ delivered: true, refused: ["gone@x"] });
  await send(all, { ...DELETION, title: "Other words" }, { reached });

  expect(mails.map(({ recipients }) => recipients)).toEqual([["me@x"], ["late@x"], ["me@x", "late@x"]]);
  expect([mails[1].messageId, mails[1].to.text]).toEqual([mails[0].messageId, "me@x, late@x, gone@x"]);
});

test("the answer to a whole mail may take ten minutes, but not in a test that someone waits for", async () => {
  const held = [];
  const { url } = await startMailServer({
    onData: (stream, _session, done) => stream.resume().on("end", () => held.push(done)),
  });
  const [target, send] = [mailTo(url, { timeout_seconds: 2 }), startEventSender()];
  const patient = send(target);
  await expect.poll(() => held).toHaveLength(1);
  // This one begins later, so the first is past its time-out when it gives up.
  expect(await send(target, DELETION, { isTest: true })).toEqual(failed("network_error", "timeout"));
  held[0]();
  expect(await patient).toMatchObject({ delivered: true });
});

test.each([
  ["nas", "example.com"],
  ["localhost.localdomain", "example.com"],
  ["nas.example.org", "nas.example.org"],
])("a machine called %s greets as %s", async (name, greeting) => {
  const greetings = [];
  const onMailFrom = (_address, { hostNameAppearsAs }, done) => greetings.push(hostNameAppearsAs) && done();
  const { url } = await startMailServer({ onMailFrom });
  const hostname = vi.spyOn(os, "hostname").mockReturnValue(name);
  syncBuiltinESMExports();
  await startEventSender()(mailTo(url));
  hostname.mockRestore();
  syncBuiltinESMExports();
  expect(greetings).toEqual([greeting]);
});

const onData = (code) => (stream, _session, done) => stream.resume().on("end", () => done(reply(code)));

test.each([
  [{}, { auth: { ...AUTH, password: "wrong" } }, "The mail server refused the password (SMTP 535).", false, true],
  [{ authOptional: false }, {}, "The mail server wants a login or TLS first (SMTP 530).", false, true],
  [{}, { email: { ...EMAIL, from: "553@x" } }, "The mail server refused the sender (SMTP 553).", false, true],
  [{}, { email: { ...EMAIL, to: ["550@x"] } }, "The mail server refused every recipient (SMTP 550).", false, true],
  [
    {},
    { email: { ...EMAIL, to: ["450@x", "550@x"] } },
    "The mail server cannot take the mail now (SMTP 450).",
    true,
    true,
  ],
  [
    { onConnect: (_, done) => done(reply(421)) },
    {},
    "The mail server cannot take the mail now (SMTP 421).",
    true,
    true,
  ],
  [{ onConnect: (_, done) => done(reply(554)) }, {}, "The mail server refused to talk (SMTP 554).", false, true],
  [{ onData: onData(554) }, {}, "The mail server refused this mail (SMTP 554).", false, false],
  [{ onData: onData(554) }, { retry_on: "any" }, "The mail server refused this mail (SMTP 554).", true, false],
  [{ size: 10 }, {}, "The mail server has no room for this mail.", false, false],
])("refusal %#", async (options, fields, cause, retry, countsForBreaker) => {
  const { url } = await startMailServer(options);
  const outcome = await startEventSender()(mailTo(url, fields));
  expect(outcome).toMatchObject({
    category: /now/.test(cause) ? "mail_deferred" : "mail_refused",
    retry,
    countsForBreaker,
  });
  expect(explainFailure(outcome).cause).toBe(cause);
  expect(explainFailure({ ...outcome, category: "expired" }).cause).toMatch(
    new RegExp(`maximum age. ${cause.slice(0, 20)}`),
  );
  expect(explainFailure({ ...outcome, category: "stopped" }).cause).toBe("An emergency stop held it back.");
});

test.each([
  ["mail_no_greeting", () => {}],
  ["timeout", (socket) => socket.write("220 hello\r\n")],
  ["mail_not_spoken", (socket) => socket.write("* OK IMAP ready\r\n")],
  ["connection_reset", (socket) => socket.end()],
])("a server that is not all there: %s", async (code, greet) => {
  const server = createServer((socket) => greet(socket.resume()));
  const sockets = watchSockets(server);
  const target = mailTo(`smtp://127.0.0.1:${await listen(server)}`, { timeout_seconds: 0.5 });
  expect(await startEventSender()(target)).toEqual(failed("network_error", code));
  await expect.poll(() => sockets.open.size).toBe(0);
  expect(sockets.total).toBe(1);
});

test("closing the sender interrupts a mail", async () => {
  const send = startEventSender();
  const port = await listen(createServer(() => send.close()));
  expect(await send(mailTo(`smtp://127.0.0.1:${port}`))).toEqual(failed("network_error", "interrupted"));
});

test("fields of another protocol are refused, unless they come from above the URL", () => {
  const paths = (target, sources = {}) =>
    targetProblems({ ...target, sources }, readSettings({})).map(({ path }) => path);
  const mixed = mailTo("smtp://mail.test", { headers: { a: "b" }, signature: { secret: "s" }, retain: true });
  expect(paths(mixed)).toEqual(["headers", "signature", "retain"]);
  expect(paths(mixed, { url: "account:a:b", headers: "global", signature: "global", retain: "pair:1" })).toEqual([
    "retain",
  ]);
  expect(paths(targetOf("https://a.test", { email: EMAIL }))).toEqual(["email"]);
  const bare = targetOf("smtp://mail.test/inbox", { auth: { mode: "bearer", token: "t" } });
  expect(paths(bare)).toEqual(["auth.mode", "url", "format", "email"]);
});
