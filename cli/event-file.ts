import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { jsonMistake } from "@/lib/base/json-mistake";
import { decodeUtf8 } from "@/lib/base/utf8";
import { MAX_REQUEST_BYTES } from "@/lib/ingest/limits";

/** One event of a file, as the text that it is there. */
export interface Entry {
  /** What `number` counts. */
  unit: "Line" | "Event";
  number: number;
  text: string;
}

const LINE_FEED = 0x0a;
/** Lines are sent as they are read, and a document has to be read whole. */
const MOST_DOCUMENT_BYTES = 4 * MAX_REQUEST_BYTES;
const TOO_LARGE = "is over 32 MiB. Put one event on each line, as `jq -c '.[]'` does.";

/** The events of JSON Lines, or of one JSON document: an array, or an event that is spread over lines. */
export async function* entriesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  let isDocument: boolean | undefined;
  let document = "";
  for await (const line of linesOf(input)) {
    const trimmed = line.text.trim();
    if (trimmed) isDocument ??= trimmed.startsWith("[") || trimmed === "{";
    if (isDocument !== false) document += `${line.text}\n`;
    if (document.length > MOST_DOCUMENT_BYTES) throw new Error(`The file ${TOO_LARGE}`);
    if (isDocument || !trimmed) continue;
    try {
      JSON.parse(line.text);
    } catch {
      throw new Error(`Line ${line.number} is not JSON. Each line holds one whole event, or the file one array.`);
    }
    yield line;
  }
  if (isDocument) yield* eventsOf(document);
}

function eventsOf(document: string): Entry[] {
  const errors: ParseError[] = [];
  const root = parseTree(document, errors, { disallowComments: true }) as Node;
  if (errors[0]) {
    const lines = document.slice(0, errors[0].offset).split("\n");
    const mistake = jsonMistake(errors[0].error, lines.length - 1, lines.at(-1)?.length ?? 0);
    throw new Error(`The file is not valid JSON: ${mistake}.`);
  }
  return (root.type === "array" ? (root.children ?? []) : [root]).map(({ offset, length }, index) => ({
    unit: "Event",
    number: index + 1,
    text: document.slice(offset, offset + length),
  }));
}

/** Split at line feeds alone: readline also splits at characters that JSON text may hold. */
async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  let number = 0;
  let rest = Buffer.alloc(0);
  function line(bytes: Buffer): Entry {
    number++;
    return { unit: "Line", number, text: decodeUtf8(bytes, `Line ${number} of the file`) };
  }
  for await (const chunk of input) {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(LINE_FEED); end >= 0; end = rest.indexOf(LINE_FEED)) {
      yield line(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    if (rest.length > MOST_DOCUMENT_BYTES) throw new Error(`Line ${number + 1} ${TOO_LARGE}`);
  }
  yield line(rest);
}
