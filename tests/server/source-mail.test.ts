import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createTransport } from "nodemailer";
import { symbols } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { listenForMail } from "@/server/mail";
import { startApp } from "@/tests/support/app";
import { startNtfy } from "@/tests/support/ntfy";
import { freePort } from "@/tests/support/processes";
import { served } from "@/tests/support/served";
import { addSource, storedEvents } from "@/tests/support/sources";
import { startTestWorker } from "@/tests/support/worker";

async function startWithMail(fields = {}) {
  const [app, port] = [await startApp(), await freePort()];
  onTestFinished(await listenForMail(app.ctx, port, "127.0.0.1"));
  const source = await addSource(app, "ups", "mail", fields);
  const key = source.path.slice(4);
  const transport = createTransport({ host: "127.0.0.1", port });
  const message = { from: "ups@lan", to: `${key}@any.test`, subject: "On battery", text: "12 minutes left" };
  /** Gives the code of the server's answer. */
  const send = (more = {}) =>
    transport.sendMail({ ...message, ...more }).then(
      ({ response }) => Number.parseInt(response, 10),
      ({ responseCode }) => responseCode,
    );
  const sendRaw = (lines) => send({ envelope: message, raw: Buffer.from(lines.join("\r\n"), "latin1") });
  return { app, port, source, key, send, sendRaw };
}

test("swaks's mail is a problem with its words, with any login and the address in any letter case", async () => {
  const { app, port, key } = await startWithMail();
  const swaks = (...more) =>
    new Promise((resolve) => {
      const args = ["--server", `127.0.0.1:${port}`, "--from", "ups.@lan", "--to", `${key.toUpperCase()}@lan`, ...more];
      execFile("swaks", args, (error, output) => resolve(error ? output : "sent"));
    });
  for (const method of ["LOGIN", "PLAIN", "CRAM-MD5"]) {
    const login = ["--auth", method, "--auth-user", "admin", "--auth-password", "admin"];
    expect(await swaks(...login, "--header", `Subject: ${method}`, "--body", `Sent to ${key.toUpperCase()}`)).toBe(
      "sent",
    );
  }
  const events = await storedEvents(app);
  expect(events).toMatchObject(
    ["LOGIN", "PLAIN", "CRAM-MD5"].map((title) => ({
      type: "ups.message",
      title,
      message: "Sent to [key]",
      level: "problem",
    })),
  );
  expect(JSON.stringify(events).toLowerCase()).not.toContain(key);
});

test("reads HTML alone, any charset and importance, keeps an attachment's name and size, and shows the end of cron's", async () => {
  const { app, send, sendRaw } = await startWithMail({ level: "info" });
  const html = "<style>p{}</style><table><tr><td>Tray <b>2</b></td><td>is empty &amp; open</td></tr></table>";
  await send({ text: undefined, html });
  await send({ text: undefined, html, priority: "high", attachments: [{ filename: "a.log", content: "abc" }] });
  await sendRaw([
    "Subject: =?iso-8859-1?Q?=C9chec?=",
    "Content-Type: text/plain; charset=iso-8859-2",
    "",
    "\xa3\xf3d\xbc",
  ]);
  await send({ headers: { "X-Cron-Env": "<SHELL=/bin/sh>" }, text: `${"copied\n".repeat(2000)}No room` });
  await send({ text: undefined, html: `Deep${"<div>".repeat(50_000)}` });
  const events = await storedEvents(app);
  expect(events).toMatchObject([
    { message: "Tray 2 is empty & open", level: "info" },
    { message: "Tray 2 is empty & open\nAttached: a.log", level: "problem" },
    { title: "Échec", message: "Łódź" },
    { message: expect.stringMatching(/No room$/) },
    { message: expect.stringMatching(/^Deep/) },
  ]);
  expect(JSON.parse(events[1].data).attachments).toEqual([{ name: "a.log", size: 3 }]);
});

test("takes mail from a sender whose address has no domain, as cron's and smartd's root", async () => {
  const { app, port, key } = await startWithMail();
  for (const sender of ["<root>", "<root@> SIZE=20", " root"]) {
    const device = connect(port, "127.0.0.1");
    await once(device, "data");
    const codes = [];
    const lines = ["EHLO nas", `MAIL FROM:${sender}`, `RCPT TO:<${key}@lan>`, "DATA", `Subject: ${sender}\r\n\r\n.`];
    for (const line of lines) {
      device.write(`${line}\r\n`);
      codes.push(Number.parseInt(String(await once(device, "data")), 10));
    }
    device.destroy();
    expect(codes, sender).toEqual([250, 250, 250, 354, 250]);
  }
  expect(await storedEvents(app)).toHaveLength(3);
});

test("reads a subject and a sender's name in raw Latin-1, and in raw UTF-8", async () => {
  const { app, sendRaw } = await startWithMail();
  for (const charset of ["latin1", "utf8"]) {
    const raw = (text) => Buffer.from(text, charset).toString("latin1");
    await sendRaw([raw("From: Büro <ups@lan>"), raw("Subject: Lüfter\r\n außer Betrieb"), "", charset]);
  }
  const said = (await storedEvents(app)).map(({ title, data }) => [title, JSON.parse(data).from]);
  expect(said).toEqual(Array(2).fill(["Lüfter außer Betrieb", '"Büro" <ups@lan>']));
});

test("a mail with no subject and no sender is titled by its text", async () => {
  const { app, sendRaw } = await startWithMail();
  expect(await sendRaw(["To: root", "", "Fan 2 has stopped"])).toBe(250);
  expect(await storedEvents(app)).toMatchObject([{ title: "ups: Fan 2 has stopped" }]);
});

test("a digest tells smartd's mail by its subject, without the lead-in that its text begins with", async () => {
  const { app, send } = await startWithMail();
  const phone = await startNtfy();
  const target = { name: "phone", format: "ntfy", url: `${phone.url}/topic`, delay_seconds: 600 };
  await app.ok("PUT", "/api/webhooks", { targets: [target] });
  const subject = "SMART error (Health) detected on host: nas";
  await send({ subject, text: "This message was generated by the smartd daemon running on:\n\n   host name:  nas" });
  await send();
  // The delay holds both, and its end releases them together.
  await startTestWorker(app);
  await expect.poll(() => app.sql("select from waiting_deliveries where held = 'delay'")).toHaveLength(2);
  await app.ok("PUT", "/api/webhooks", { targets: [{ ...target, delay_seconds: undefined }] });
  await expect.poll(() => phone.messages).toHaveLength(1);
  expect(phone.messages[0].message).toBe(`Open:\n• On battery\n  12 minutes left\n• ${subject}`);
});

test("the same mail is a duplicate for an hour, across the full hour too, and another with its Message-ID is not", async () => {
  const { app, send } = await startWithMail();
  const same = { messageId: "<1@ups>", date: new Date(0) };
  const clock = vi.spyOn(Date, "now");
  const counts = [];
  for (const [time, more] of [["10:59"], ["10:59"], ["11:58"], ["11:58", { text: "4 minutes left" }], ["12:00"]]) {
    clock.mockReturnValue(Date.parse(`2026-08-20T${time}Z`));
    expect(await send({ ...same, ...more })).toBe(250);
    counts.push((await storedEvents(app)).length);
  }
  clock.mockRestore();
  expect(counts).toEqual([1, 1, 1, 2, 3]);
});

test("refuses an unknown address, a mail that is too large and one that cannot be stored, and logs nothing of them", async () => {
  const { app, key, send } = await startWithMail();
  const logged = ["debug", "info", "warn", "error"].map((level) => vi.spyOn(app.ctx.log, level));
  const other = await addSource(app, "nas");
  expect(await send({ to: "someone@example.com" })).toBe(550);
  expect(await send({ to: `${other.path.slice(4)}@lan` })).toBe(550);
  expect(await send({ text: "private ".repeat(1_100_000) })).toBe(552);
  await app.sql("alter table events add constraint broken check (title <> 'private') not valid");
  expect(await send({ subject: "private" })).toBe(451);
  expect(await storedEvents(app)).toEqual([]);

  const { items } = await app.ok("GET", "/api/refusals");
  expect(items).toMatchObject([
    { source: "ups", code: "internal" },
    { source: "ups", code: "too_large" },
    { source: "nas", detail: "This source takes no mail." },
    { source: null, code: "not_found", address: "127.0.0.1" },
  ]);
  const { err: describe } = app.ctx.log[symbols.serializersSym];
  const lines = logged.flatMap(({ mock }) => mock.calls).map(([fields]) => ({ ...fields, err: describe(fields.err) }));
  expect(lines).not.toEqual([]);
  expect(JSON.stringify([items, lines])).not.toMatch(new RegExp(`private|minutes left|${key}`));
});

test("a device that stops in the middle of a mail delays no other, and leaves no event", async () => {
  const { app, port, key, send } = await startWithMail();
  const slow = connect(port, "127.0.0.1");
  for (const line of ["HELO ups", "MAIL FROM:<>", `RCPT TO:<${key}@lan>`, "DATA", "Subject: Half"]) {
    await once(slow, "data");
    slow.write(`${line}\r\n`);
  }
  expect(await send()).toBe(250);
  slow.destroy();
  await expect.poll(async () => (await app.ok("GET", "/api/refusals")).items).toMatchObject([{ source: "ups" }]);
  expect(await storedEvents(app)).toMatchObject([{ title: "On battery" }]);
});

test("a port that is taken is named with its setting", async () => {
  const { app, port } = await startWithMail();
  await expect(listenForMail(app.ctx, port, "127.0.0.1")).rejects.toThrow(/EADDRINUSE.*TIERHOOK_MAIL_PORT/);
});

test("serve takes mail on TIERHOOK_MAIL_PORT, and even its debug log has no key and no content", async () => {
  const port = await freePort();
  const install = await served({ TIERHOOK_MAIL_PORT: String(port), TIERHOOK_LOG_LEVEL: "debug" });
  const key = (await addSource(install, "ups", "mail")).path.slice(4);
  const mail = { from: "ups@lan", to: [`${key}@lan`, `${key}0@lan`], subject: "private", text: "private" };
  expect((await createTransport({ host: "127.0.0.1", port }).sendMail(mail)).rejected).toEqual([mail.to[1]]);
  expect(await install.ok("GET", "/api/sources/ups")).toMatchObject({ last_event: { message: { title: "private" } } });
  await install.serve.stop();
  expect(install.serve.output()).not.toMatch(new RegExp(`private|${key}`));
}, 120_000);
