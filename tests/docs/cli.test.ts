import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { addCommands } from "@/cli/commands";
import { addProcessCommands } from "@/cli/commands/processes";
import { EXAMPLE_EVENTS_FILE, EXAMPLE_TOML } from "@/tests/support/examples";
import { served } from "@/tests/support/served";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startReceiver } from "@/tests/support/start-receiver";

const page = readFileSync("docs/cli.md", "utf8");

test("the table has every command, and each that has a result can give it as JSON", () => {
  const program = new Command();
  addProcessCommands(program);
  addCommands(program);
  const leaves = program.commands.flatMap((group) =>
    group.commands.length > 0
      ? group.commands.map((leaf) => [`${group.name()} ${leaf.name()}`, leaf])
      : [[group.name(), group]],
  );
  const firstCells = page.slice(0, page.indexOf("\n## ")).match(/^\| `[^|]+/gm);
  const listed = [...firstCells.join().matchAll(/`(.+?)`/g)].map(([, name]) => name);
  expect(listed.sort()).toEqual(leaves.map(([name]) => name).sort());
  const withoutJson = leaves.filter(([, leaf]) => !leaf.helpInformation().includes("--json"));
  expect(withoutJson.map(([name]) => name)).toEqual(["serve", "web", "worker", "demo", "mcp"]);
});

test("the examples run", async () => {
  const receiver = await startReceiver();
  const onReceiver = (text) => text.replace(/http:\/\/127\.0\.0\.1:\d+/g, receiver.url);
  const install = await served({ ALERTS_TOKEN: "from-the-environment" });
  writeFileSync(join(install.root, "config.toml"), onReceiver(EXAMPLE_TOML));
  copyFileSync(EXAMPLE_EVENTS_FILE, join(install.root, "events.jsonl"));

  expect(await runShellExamples(onReceiver(page), install)).toContain("Accepted 10 events");
  const alerts = () => receiver.requests.filter(({ path }) => path === "/hook");
  await expect.poll(() => alerts().map(({ json }) => json.data.error)).toContain("The disk is full");
  expect(alerts()[0].headers.authorization).toBe("Bearer from-the-environment");
}, 120_000);
