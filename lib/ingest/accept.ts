import { abreast, afterIo } from "@/lib/base/abreast";
import { type Context, perContext } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { diskFull } from "@/lib/base/disk";
import { roomOf } from "@/lib/base/room";
import type { IncomingEvent } from "@/lib/events/event";
import { hasPriority } from "@/lib/events/level";
import { type Plans, storeEvents } from "@/lib/queue/enqueue";
import { discover } from "./discover";
import type { Receipt } from "./schemas";

/** What this process has taken in since it started. `refused` counts requests, and the others events. */
export const ingestCounters = perContext(() => ({ accepted: 0, duplicates: 0, refused: 0 }));

interface WaitingRequest {
  events: IncomingEvent[];
  size: number;
  resolve(stored: Plans): void;
  reject(error: unknown): void;
}

interface CommitQueue {
  waiting: WaitingRequest[];
  writing: boolean;
}

/** One commit takes requests until it holds this many characters. */
const COMMIT_SIZE = 1_000_000;

/** A request that is larger than that is slow to write, and has a queue apart so that the others do not wait for it. */
const commitQueuesOf = perContext(
  (): Record<"small" | "large", CommitQueue> => ({
    small: { waiting: [], writing: false },
    large: { waiting: [], writing: false },
  }),
);

/** Under load, gathers the requests that have come in together, so that they go through each stage abreast. */
export function gatherRequests(ctx: Context): Promise<void> | undefined {
  return commitQueuesOf(ctx).small.writing ? afterIo() : undefined;
}

/**
 * Resolves once the events and their deliveries are durable. Requests that come while a commit is under way
 * share the next one, so that a flush of the disk serves them all.
 */
export async function acceptEvents(ctx: Context, events: IncomingEvent[]): Promise<Receipt> {
  const room = roomOf(ctx);
  if (room.takes === "none") throw diskFull("no event is taken in");
  // A request is stored whole or not at all, so a priority event brings along those that came with it.
  if (room.takes === "priority" && !events.some(hasPriority)) {
    throw diskFull("only priority events are taken in");
  }
  let size = 0;
  for (const { data, scope, source, message } of events) {
    size += data.length + scope.length + source.length + (message?.length ?? 0) + 100;
  }
  // It is measured only every few seconds. A burst past it would grow the table's files, and those never shrink.
  room.reusable = Math.max(0, room.reusable - size);
  const commits = commitQueuesOf(ctx)[size > COMMIT_SIZE ? "large" : "small"];
  const stored = await new Promise<Plans>((resolve, reject) => {
    commits.waiting.push({ events, size, resolve, reject });
    if (!commits.writing) void writeAll(ctx, commits);
  });

  const accepted = events.filter((event) => stored.has(event));
  const counters = ingestCounters(ctx);
  counters.accepted += accepted.length;
  counters.duplicates += events.length - accepted.length;
  await discover(ctx, accepted);
  return {
    accepted: accepted.length,
    duplicates: events.length - accepted.length,
    deliveries: accepted.reduce((total, event) => total + (stored.get(event)?.deliveries.length ?? 0), 0),
    event_ids: events.map(({ event_id }) => event_id),
  };
}

async function writeAll(ctx: Context, commits: CommitQueue): Promise<void> {
  commits.writing = true;
  await abreast();
  while (commits.waiting.length > 0) await commit(ctx, commits, takeGroup(commits.waiting));
  commits.writing = false;
}

/** The requests of the next commit. */
function takeGroup(waiting: WaitingRequest[]): WaitingRequest[] {
  let size = 0;
  let count = 0;
  for (const request of waiting) {
    size += request.size;
    if (count > 0 && size > COMMIT_SIZE) break;
    count++;
  }
  return waiting.splice(0, count);
}

async function commit(ctx: Context, commits: CommitQueue, group: WaitingRequest[]): Promise<void> {
  try {
    const stored = await storeEvents(
      ctx,
      group.flatMap(({ events }) => events),
    );
    for (const request of group) request.resolve(stored);
  } catch (error) {
    if (isDatabaseUnavailable(error)) {
      for (const request of [...group, ...commits.waiting.splice(0)]) request.reject(error);
    } else if (group.length === 1) {
      group[0]?.reject(error);
    } else {
      // One request's fault must not fail those that happened to come with it.
      for (const request of group) await commit(ctx, commits, [request]);
    }
  }
}
