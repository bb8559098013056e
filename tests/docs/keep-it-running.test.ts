import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

const page = readFileSync("docs/guides/keep-it-running.md", "utf8");

test("the guide's commands back up, set a heartbeat going, restore, and leave the doctor content", async () => {
  const install = await startInstall({ TIERHOOK_BACKUP_KEEP: "" });
  const watch = await startReceiver();
  const commands = [...page.matchAll(/```sh\n(.*?)\n```/gs)]
    .map(([, block]) => block.replace(/https:\/\/[^/]+/g, watch.url).replaceAll("/mnt/", `${install.root}/`))
    .flatMap((block) => block.replace("-o tierhook", `-o ${process.getuid()}`).split("\n"));

  // The test stands in for systemd, and runs what the unit would.
  const unit = readFileSync(/\/tierhook\/(deploy\/\S+)"/.exec(page)[1], "utf8");
  const [, command] = /^ExecStart=.* tierhook (.+)/m.exec(unit);
  let service = await install.start(command);
  await install.ok("POST", "/api/events", { event: "a.b", event_id: "before-the-backup" });
  for (const line of commands) {
    const [, verb] = /^systemctl (\w+) tierhook$/.exec(line) ?? [];
    if (!verb) await runShellExamples(`\`\`\`sh\n${line}\n\`\`\``, install);
    if (verb === "stop") await install.ok("POST", "/api/events", { event: "a.b", event_id: "after-the-backup" });
    if (verb === "stop" || verb === "restart") await service.stop();
    if (verb === "start" || verb === "restart") service = await install.start(command);
  }

  expect(existsSync(join(install.root, "backups/tierhook"))).toBe(true);
  await expect.poll(() => watch.requests[0]?.path).toBe("/your-check");
  expect(service.output()).not.toContain("your-check");
  expect(readdirSync(install.dataDir)).toContainEqual(expect.stringContaining("postgres.old-"));
  expect((await install.ok("GET", "/api/events")).items).toMatchObject([{ event_id: "before-the-backup" }]);
}, 180_000);
