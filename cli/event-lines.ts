import { setTimeout as sleep } from "node:timers/promises";
import { TierhookError } from "@/lib/base/errors";
import { MAX_EVENTS } from "@/lib/ingest/limits";
import type { Receipt } from "@/lib/ingest/schemas";
import type { Api } from "./api";
import { type Entry, entriesOf } from "./event-file";
import { reasonOf } from "./failure";

/** What one request may hold. A character is at most three bytes. */
const BATCH = { events: MAX_EVENTS, characters: 2_000_000 };
const BUSY_ATTEMPTS = 30;

/** A busy server has stored nothing, so asking again cannot make a repeat. */
export async function postEvents(api: Api, body: string): Promise<Receipt> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await api.call("POST /api/events", { body, bodyType: "application/json" });
    } catch (error) {
      if (!(error instanceof TierhookError) || error.status !== 429 || attempt === BUSY_ATTEMPTS) throw error;
      await sleep(1000);
    }
  }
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
