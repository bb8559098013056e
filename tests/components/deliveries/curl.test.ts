import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { commandFor } from "@/components/deliveries/command";
import { startReceiver } from "@/tests/support/start-receiver";

const curlCommand = (request) => commandFor(request).text;

test.each(["POST", "PUT"])("the command sends a %s byte for byte, whatever its text holds", async (method) => {
  const receiver = await startReceiver();
  const methods = [];
  receiver.server.on("request", (request) => methods.push(request.method));
  const body = `@file {"name":"it's $(echo no) \`echo no\` $HOME \\n 🌊"}\n`;
  const headers = { "Content-Type": "application/json", "X-Note": "it's $HOME" };
  const command = curlCommand({
    method,
    origin: receiver.url,
    url: `${receiver.url}/a?b[]={1,2}&c=%2F`,
    headers,
    body,
    note: null,
  });

  await promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH } });

  expect(methods).toEqual([method]);
  expect(receiver.requests).toMatchObject([
    { path: "/a?b[]={1,2}&c=%2F", text: body, headers: { "content-type": "application/json", "x-note": "it's $HOME" } },
  ]);
});
