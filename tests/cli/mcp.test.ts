import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "@/tests/support/processes";
import { addTarget, served } from "@/tests/support/served";
import { startReceiver } from "@/tests/support/start-receiver";

test("an assistant learns what fires and what fails, and no path, query, header, payload or secret", async () => {
  const install = await served();
  const receiver = await startReceiver(() => 401);
  await addTarget(install, "hook", `${receiver.url}/MARKER?key=MARKER`, {
    headers: { "X-MARKER": "MARKER" },
    auth: { mode: "basic", username: "MARKER", password: "MARKER" },
    when: "data.path != 'MARKER'",
  });
  await install.ok("POST", "/api/pairs", { uid: "photos", label: "/MARKER", local_path: "/MARKER" });
  await install.ok("PUT", "/api/pairs/photos/webhooks", { targets: [{ name: "hook", url: `${receiver.url}/MARKER` }] });
  await install.ok("POST", "/api/events", { event: "a.b", scope: { pair_id: "photos" }, data: { text: "MARKER" } });
  await expect.poll(async () => (await install.ok("GET", "/api/status")).totals.dead_letter).toBe(1);

  const client = new Client({ name: "test", version: "1" });
  const { env, root: cwd } = install;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env, cwd }));
  onTestFinished(() => client.close());

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual([
    "failure_summary",
    "health",
    "list_scopes",
    "resolved_targets",
  ]);
  const answers = {};
  for (const { name, annotations } of tools) {
    expect(annotations.readOnlyHint).toBe(true);
    const answer = await client.callTool({ name, arguments: { scope: "pair:photos" } });
    expect(JSON.stringify(answer)).not.toMatch(/marker/i);
    answers[name] = answer.structuredContent;
  }
  expect(answers).toMatchObject({
    list_scopes: { scopes: ["global", "pair:photos"] },
    resolved_targets: {
      targets: [{ target_key: "pair:photos|hook", origin: receiver.url, auth_mode: "basic", events: ["*"] }],
    },
    health: { workers: 1, totals: { dead_letter: 1 }, needs_attention: ["dead_letters"] },
    failure_summary: { dead_letters: [{ target_name: "hook", count: 1, last_status: 401 }] },
  });

  const unknown = await client.callTool({ name: "resolved_targets", arguments: { scope: "pair:none" } });
  expect(unknown).toMatchObject({ isError: true, content: [{ text: "There is no pair none." }] });
  await install.serve.stop();
  expect((await client.callTool({ name: "health" })).isError).toBe(true);
});
