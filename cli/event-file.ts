// Hands events to the server, from a file of any size.

import { type Node, parseTree } from "jsonc-parser";
import { decodeUtf8, jsonIn } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { retrying } from "@/lib/base/process";
import { parseJson } from "@/lib/base/validate";
import { MAX_EVENTS, MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import type { Receipt } from "@/lib/ingest/schemas";
import type { Api } from "./api";
import { reasonOf } from "./failure";

/** One event of a file, as the text that it is there. */
interface Entry {
  /** What `number` counts. */
  unit: "Line" | "Event";
  number: number;
  text: string;
}

const LINE_FEED = 0x0a;
/** Lines are sent as they are read, and a document has to be read whole. */
const MOST_DOCUMENT_BYTES = 4 * MAX_REQUEST_BYTES;
const TOO_LARGE = "is over 32 MiB. Put one event on each line, as `jq -c '.[]'` does.";
/** What one request may hold. A character is at most three bytes. */
const BATCH = { events: MAX_EVENTS, characters: 2_000_000 };
const BUSY_ATTEMPTS = 30;

/** A busy server has stored nothing, so asking again cannot make a repeat. */
export function postEvents(api: Api, body: string): Promise<Receipt> {
  return retrying(
    () => api.call("POST /api/events", { body, bodyType: "application/json" }),
    (error, tries) => error instanceof TierhookError && error.status === 429 && tries < BUSY_ATTEMPTS,
  );
}

/** Posts a file's events in order, each as the text it is. A failure says how far it got. */
export async function postFile(
  api: Api,
  input: AsyncIterable<Buffer>,
  onProgress: (sent: number) => void,
): Promise<Receipt> {
  const total: Receipt = { accepted: 0, duplicates: 0, deliveries: 0, event_ids: [] };
  let lastSent: Entry | undefined;
  try {
    for await (const batch of inBatches(entriesOf(input))) {
      const body = `[${batch.map(({ text }) => text).join()}]`;
      const result = await postEvents(api, body).catch((error) => {
        throw byPlace(error, batch);
      });
      for (const count of ["accepted", "duplicates", "deliveries"] as const) total[count] += result[count];
      total.event_ids.push(...result.event_ids);
      lastSent = batch.at(-1);
      onProgress(total.event_ids.length);
    }
  } catch (error) {
    const sofar = lastSent
      ? `${lastSent.unit}s 1 to ${lastSent.number} were accepted. Go on from the next.`
      : "No event was accepted.";
    throw new Error(`${reasonOf(error)}\n${sofar}`);
  }
  return total;
}

/** The server names an event by its place in the request. */
function byPlace(error: unknown, batch: Entry[]): unknown {
  if (!(error instanceof TierhookError) || !error.details.errors) return error;
  const named = error.details.errors.map(({ path, message }) => {
    const [index, ...field] = path.split(".");
    const entry = batch[Number(index)];
    return [entry && `${entry.unit} ${entry.number}`, field.join("."), message].filter(Boolean).join(": ");
  });
  return new Error(named.join("\n"));
}

async function* inBatches(entries: AsyncIterable<Entry>): AsyncGenerator<Entry[]> {
  let batch: Entry[] = [];
  let characters = 0;
  for await (const entry of entries) {
    if (batch.length === BATCH.events || (batch.length > 0 && characters + entry.text.length > BATCH.characters)) {
      yield batch;
      batch = [];
      characters = 0;
    }
    batch.push(entry);
    characters += entry.text.length;
  }
  if (batch.length > 0) yield batch;
}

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
    if (jsonIn(line.text) === undefined) {
      throw new Error(`Line ${line.number} is not JSON. Each line holds one whole event, or the file one array.`);
    }
    yield line;
  }
  if (isDocument) yield* eventsOf(document);
}

function eventsOf(document: string): Entry[] {
  // The tree has each event's place in the text, but takes mistakes in its stride.
  parseJson(document, "The file");
  const root = parseTree(document) as Node;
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
