import { setTimeout as sleep } from "node:timers/promises";
import { TierhookError } from "@/lib/errors";
import { MAX_EVENTS, MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import type { Receipt } from "@/lib/ingest/schemas";
import type { Api } from "./api";
import { reasonOf } from "./failure";

/** What one request may hold. A character is at most three bytes. */
const BATCH = { events: MAX_EVENTS, characters: 2_000_000 };
const BUSY_TRIES = 30;

interface Line {
  number: number;
  text: string;
}

/** A busy server has stored nothing, so asking again cannot make a repeat. */
export async function postEvents(api: Api, body: string): Promise<Receipt> {
  for (let tries = 1; ; tries++) {
    try {
      return await api.send<Receipt>("POST", "/api/events", { body });
    } catch (error) {
      if (!(error instanceof TierhookError) || error.status !== 429 || tries === BUSY_TRIES) throw error;
      await sleep(1000);
    }
  }
}

/** Posts JSON Lines in order, each as the text it is. A failure says how far it got. */
export async function postLines(
  api: Api,
  input: AsyncIterable<Buffer>,
  onProgress: (sent: number) => void,
): Promise<Receipt> {
  const total: Receipt = { accepted: 0, duplicates: 0, deliveries: 0, event_ids: [] };
  let lastSent = 0;
  try {
    for await (const batch of inBatches(linesOf(input))) {
      const body = `[${batch.map(({ text }) => text).join()}]`;
      const result = await postEvents(api, body).catch((error) => {
        throw byLine(error, batch);
      });
      for (const count of ["accepted", "duplicates", "deliveries"] as const) total[count] += result[count];
      total.event_ids.push(...result.event_ids);
      lastSent = (batch.at(-1) as Line).number;
      onProgress(total.event_ids.length);
    }
  } catch (error) {
    const sofar = lastSent ? `Lines 1 to ${lastSent} were accepted. Go on from the next.` : "No event was accepted.";
    throw new Error(`${reasonOf(error)}\n${sofar}`);
  }
  return total;
}

/** The server names an event by its place in the request. */
function byLine(error: unknown, batch: Line[]): unknown {
  if (!(error instanceof TierhookError) || !error.details.errors) return error;
  const named = error.details.errors.map(({ path, message }) => {
    const [index, ...field] = path.split(".");
    return [`Line ${batch[Number(index)]?.number}`, field.join("."), message].filter(Boolean).join(": ");
  });
  return new Error(named.join("\n"));
}

async function* inBatches(lines: AsyncIterable<Line>): AsyncGenerator<Line[]> {
  let batch: Line[] = [];
  let characters = 0;
  for await (const line of lines) {
    if (line.text.trim() === "") continue;
    try {
      JSON.parse(line.text);
    } catch {
      throw new Error(`Line ${line.number} is not JSON. Each line holds one whole event.`);
    }
    if (batch.length === BATCH.events || (batch.length > 0 && characters + line.text.length > BATCH.characters)) {
      yield batch;
      batch = [];
      characters = 0;
    }
    batch.push(line);
    characters += line.text.length;
  }
  if (batch.length > 0) yield batch;
}

/** Split at line feeds alone: readline also splits at characters that JSON text may hold. */
async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let number = 0;
  let rest = "";
  for await (const chunk of input) {
    const texts = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = texts.pop() ?? "";
    for (const text of texts) yield { number: ++number, text };
    if (rest.length > MAX_REQUEST_BYTES) throw new Error(`Line ${number + 1} is over 8 MiB, the limit for an event.`);
  }
  yield { number: number + 1, text: rest + decoder.decode() };
}
