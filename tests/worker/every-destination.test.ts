import { expect, onTestFinished, test } from "vitest";
import { PEOPLE_FORMATS, pathFor } from "@/tests/lib/payload/stand-ins";
import { listenBroker } from "@/tests/support/broker";
import { listenMailServer } from "@/tests/support/mail-server";
import { startRunning } from "@/tests/support/running";
import { startReceiver } from "@/tests/support/start-receiver";

test("a blocked deletion and a summary reach every kind of destination, each with its link and an id of its own", async () => {
  const [chats, mail, broker] = [await startReceiver(), await listenMailServer(), await listenBroker()];
  onTestFinished(async () => void (await Promise.all([mail.close(), broker.close()])));
  const usual = { collapse_seconds: 0.5, rate_limit_per_second: 100, include_paths: false };
  const chat = (format) => ({ ...usual, format, url: chats.url + pathFor(format), headers: { "X-Format": format } });
  const app = await startRunning(
    {
      ...Object.fromEntries(PEOPLE_FORMATS.map((format) => [format, chat(format)])),
      mail: { ...usual, format: "email", url: mail.url, email: { from: "nas@example.com", to: ["me@example.com"] } },
      bus: { url: `${broker.url}/home/{{ event }}/{{ title }}{{ data.path }}`, include_paths: false },
    },
    { worker: false },
  );
  app.ctx.settings.TIERHOOK_PUBLIC_URL = "https://hooks.example.com";
  const hidden = { title: "taxes", link: "https://example.com/taxes", data: { path: "taxes.pdf", error: "taxes" } };
  const types = ["deletion.blocked", ...Array(4).fill("sync.failed")];
  const events = types.map((event, n) => ({ event, ...hidden, scope: { pair_id: `p${n % 2}` } }));
  await app.post(events[0]);
  await app.post(events.slice(1));
  await app.startWorker();
  await app.reaches(Array(types.length * (PEOPLE_FORMATS.length + 2)).fill("delivered"));

  const requestsIn = (format) => chats.requests.filter(({ headers }) => headers["x-format"] === format);
  const heard = {
    ...Object.fromEntries(
      PEOPLE_FORMATS.map((name) => [name, requestsIn(name).map(({ json }) => JSON.stringify(json))]),
    ),
    mail: mail.mails.map(({ subject, text }) => `${subject}\n${text}`),
  };
  for (const [name, texts] of Object.entries(heard)) {
    const summary = "Sync failed in pair p0 \\(2 times\\).*Sync failed in pair p1.*https://hooks.example.com/problems";
    expect(texts.join(), name).toMatch(new RegExp(summary, "s"));
    expect(
      texts.find((text) => /blocked/i.test(text)),
      name,
    ).toMatch("https://hooks.example.com/events?open=");
  }
  await expect
    .poll(() => broker.published.map(({ topic }) => topic).sort())
    .toEqual(types.map((type) => `home/${type}/`));
  expect(JSON.stringify(heard)).not.toContain("taxes");
  expect(new Set(requestsIn("matrix").map(({ path }) => path)).size).toBe(heard.matrix.length);
  expect(new Set(mail.mails.map(({ messageId }) => messageId)).size).toBe(heard.mail.length);
});
