import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startNtfy } from "@/tests/support/ntfy";
import { served } from "@/tests/support/served";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startReceiver } from "@/tests/support/start-receiver";

/** A guide's commands, with a wait for the lanes after each request, as a person who types them gives. */
function commandsOf(name, install) {
  const settled = `until curl -fsS -H "Authorization: Bearer $TIERHOOK_ADMIN_TOKEN" ${install.url}/api/status | grep -q '"totals":{"pending":0'; do sleep 0.1; done`;
  return readFileSync(`docs/guides/${name}.md`, "utf8")
    .replaceAll("http://localhost:3000", install.url)
    .replace(/^(curl -d .*| {2}-d .*)$/gm, (line) => `${line}\n${settled}`);
}

test("the guide to alerts rings a phone for a message, a problem, its end and a failed job", async () => {
  const [ntfy, install] = [await startNtfy(), await served({ TIERHOOK_MAIL_PORT: "0" })];
  await runShellExamples(commandsOf("alerts-on-your-phone", install).replace("https://ntfy.sh", ntfy.url), install);
  expect(ntfy.messages).toMatchObject([
    { title: "Test from Tierhook" },
    { title: "nas: disk full" },
    { title: "nas: RAID is degraded", priority: 5 },
    { title: "nas: RAID is whole" },
    { title: "backup failed with exit status 1", message: expect.stringContaining("no space left") },
  ]);
  expect((await install.ok("GET", "/api/mutes")).items).toHaveLength(1);
}, 120_000);

test("the guide to webhooks sends a signed event, and replays it when it was refused", async () => {
  const answers = [401, 200];
  const [receiver, install] = [await startReceiver(() => answers.shift()), await served()];
  const page = commandsOf("webhooks-to-your-programs", install).replace("http://127.0.0.1:9900", receiver.url);
  expect(await runShellExamples(page, install)).toContain("order.paid");
  await expect.poll(receiver.ids).toEqual(["order-1042", "order-1042"]);
  expect(receiver.requests[1].headers["webhook-signature"]).toMatch(/^v1,/);
  expect(readFileSync(`${install.root}/tierhook.toml`, "utf8")).not.toContain("whsec_");
}, 120_000);

test("the guides are under 3,000 words together, and the whole manual under 22,000", () => {
  const pages = readdirSync("docs", { recursive: true }).filter((name) => name.endsWith(".md"));
  const words = (names) => names.flatMap((name) => readFileSync(`docs/${name}`, "utf8").match(/\S+/g)).length;
  expect(words(pages.filter((name) => name.startsWith("guides/")))).toBeLessThan(3000);
  expect(words(pages)).toBeLessThan(22_000);
});
