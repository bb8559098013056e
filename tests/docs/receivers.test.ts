import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { authSchema } from "@/lib/config/credentials";
import { newKey, startSender, targetOf, WHSEC } from "@/tests/lib/transport/support";

const page = readFileSync("docs/receivers.md", "utf8");
const [receiver, standard, hmac, jwt] = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
const key = newKey();

async function startExample(verify) {
  const PUBLIC_KEY = key.publicKey.export({ type: "spki", format: "pem" });
  const child = spawn(process.execPath, ["--input-type=module", "-e", verify + receiver], {
    env: { PORT: "0", HOST: "127.0.0.1", WEBHOOK_SECRET: WHSEC, PUBLIC_KEY },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const lines = [];
  createInterface(child.stdout).on("line", (line) => lines.push(line));
  await expect.poll(() => lines.length).toBe(1);
  return { url: `http://127.0.0.1:${lines.shift().split(" ").at(-1)}`, lines };
}

const jwtAuth = (pem) => ({
  auth: { mode: "jwt", algorithm: "ES256", key: pem, issuer: "tierhook", audience: "audit" },
});
const signed = (scheme, secret) => ({ signature: { scheme, secret } });

test.each([
  ["Standard Webhooks", standard, signed("standard", WHSEC), signed("standard", "whsec_b3RoZXI=")],
  ["HMAC", hmac, signed("hmac", WHSEC), signed("hmac", "other")],
  ["JWT", jwt, jwtAuth(key.pem()), jwtAuth(newKey().pem())],
])(
  "the %s receiver handles each event once, and refuses what is not Tierhook's",
  async (_name, verify, right, wrong) => {
    const { url, lines } = await startExample(verify);
    const send = startSender();
    const statusOf = async (fields, event, now = Date.now()) =>
      (await send(targetOf(url, fields), { body: JSON.stringify(event), now })).status;
    const first = { event: "sync.completed", event_id: "one", added_later: "\u{1f600}" };
    const refused = { event: "sync.started", event_id: "refused" };

    expect(await statusOf(right, first)).toBe(204);
    expect(await statusOf(right, first)).toBe(204);
    expect(await statusOf(wrong, refused)).toBe(401);
    expect(await statusOf({}, refused)).toBe(401);
    expect(await statusOf(right, refused, Date.now() - 3_600_000)).toBe(401);
    expect(await statusOf(right, { type: "sync.failed", id: "two" })).toBe(204);
    await expect.poll(() => lines).toEqual(["sync.completed one", "sync.failed two"]);
  },
);

test("the table of modes names every field", () => {
  for (const { shape } of authSchema.options) {
    const row = page.split("\n").find((line) => line.startsWith(`| \`${shape.mode.value}\` |`));
    for (const field of Object.keys(shape).filter((name) => !/^mode$|_(env|set)$/.test(name))) {
      expect(row).toContain(`\`${field}\``);
    }
  }
});
