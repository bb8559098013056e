import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KINDS } from "@/lib/sources";
import { expectTable } from "@/tests/support/manual";
import { served } from "@/tests/support/served";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startReceiver } from "@/tests/support/start-receiver";

const page = readFileSync("docs/sources.md", "utf8");

test("the table of kinds follows from the kinds (-u rewrites it)", async () => {
  const rows = Object.entries(KINDS).map(([name, { label, describes, secret }]) => [
    `\`${name}\``,
    label,
    describes.type,
    describes.id,
    secret?.checks,
  ]);
  await expectTable("docs/sources.md", "| `kind` |", rows);
});

test("the examples run", async () => {
  const receiver = await startReceiver();
  const install = await served();
  const output = await runShellExamples(page.replace(/http:\/\/127\.0\.0\.1:\d+/g, receiver.url), install);
  expect(output).toMatch(/Goes to: phone.*nas: disk full.*Proxmox:/s);
  await expect.poll(() => receiver.requests.map(({ json }) => json.title)).toEqual(["nas: disk full"]);
  await install.ok("PUT", "/api/config", /```toml\n(.*?)```/s.exec(page)[1]);
  await install.tierhook("source", "edit", "git", "--no-secret", "--disable");
  await install.tierhook("source", "remove", "nas");
  expect((await install.json("source", "list")).items).toMatchObject([
    { name: "git", secret_set: false, secret_env: null, enabled: false },
  ]);
}, 120_000);
