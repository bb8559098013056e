import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startInstall } from "@/tests/support/start-install";

const page = readFileSync("docs/operations.md", "utf8");

test("the backup example runs on a stopped installation, and tar takes the key out of its file", async () => {
  const install = await startInstall();
  await (await install.start("serve")).stop();
  const takeKey = /`(tar -xzf [^`]+)`/.exec(page)[1];
  expect(await runShellExamples(`${page}\n\`\`\`sh\n${takeKey}\n\`\`\``, install)).toContain("Restored");
  const keyIn = (dir) => readFileSync(join(install.root, dir, "secret.key"), "utf8");
  expect([keyIn("restored"), keyIn(".")]).toEqual([keyIn("data"), keyIn("data")]);
});

test("each message under Troubleshooting is one that Tierhook prints", () => {
  const messages = page.slice(page.indexOf("## Troubleshooting")).match(/(?<=^\| `)[^`]+/gm);
  expect(messages.length).toBeGreaterThan(0);
  for (const message of messages) execFileSync("grep", ["-rqF", message, "cli", "lib"]);
});
