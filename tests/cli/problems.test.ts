import { expect, test } from "vitest";
import { hosted } from "@/tests/support/served";

test("problems are listed, muted, acknowledged and closed from the command line", async () => {
  const install = await hosted();
  const { tierhook, json } = install;
  const report = (title, level) => ({ event: "nas.alert", level, title });
  await install.ok("POST", "/api/events", [report("Fan of srv2", "problem"), report("Disk of srv1", "urgent")]);
  expect(await install.run(["problems"])).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/2 +urgent +open .* nobody +Disk of srv1\n1 +problem/),
  });

  expect(await tierhook("mute", "srv1", "--for", "2h")).toMatch(/Muted everything that names “srv1”.*1 open problem/s);
  const [{ id, created_at, until }] = (await json("mute", "list")).items;
  expect(Date.parse(until) - Date.parse(created_at)).toBe(7_200_000);
  expect(await tierhook("status")).toMatch(/1 mute is in force.*\n\n2 problems are open.*\n$/);
  await tierhook("mute", "lift", id);

  await tierhook("problems", "ack", "2");
  expect((await install.run(["problems", "--limit", "1"])).code).toBe(3);
  await tierhook("problems", "close", "1");
  expect((await json("problems")).items).toMatchObject([{ id: "2", muted_until: null }]);
}, 90_000);
