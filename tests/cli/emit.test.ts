import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { entriesOf } from "@/cli/event-file";

/** A byte at a time, as a pipe may hand it over. */
async function read(content) {
  const texts = [];
  const bytes = [...Buffer.from(content)].map((byte) => Buffer.of(byte));
  for await (const { text } of entriesOf(Readable.from(bytes))) texts.push(text);
  return texts;
}

const ONE = '{"event":"é","data":{"n":9007199254740993,"s":"],"}}';

test("a file may be lines, an array or one spread-out event, and each event stays the text it is", async () => {
  expect(await read(`\ufeff${ONE}\n\n${ONE}`)).toEqual([ONE, ONE]);
  expect(await read(`\ufeff\r\n[\r\n  ${ONE},\r\n  ${ONE}\r\n]\r\n`)).toEqual([ONE, ONE]);
  expect(await read('{\n  "event": "a"\n}\n')).toEqual(['{\n  "event": "a"\n}']);
  expect(await read("[]")).toEqual([]);
});

test("a file that cannot be read is refused with its place or its encoding", async () => {
  await expect(read(`\n[${ONE}\n ${ONE}]`)).rejects.toThrow("line 3, column 2");
  await expect(read(Buffer.from(`\ufeff${ONE}\r\n`, "utf16le"))).rejects.toThrow("UTF-16");
});
