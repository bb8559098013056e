// A fast path for further reports of open problems. The process remembers the rows that it wrote last, and stores such
// reports in one statement. A transaction that reads the rows first, as all other news takes, halves the rate of ingest.
import { type Context, perContext } from "@/lib/base/context";
import type { Routing } from "@/lib/config/routing";
import type { Problem } from "@/lib/problems/change";
import { assignIds, insertEvents } from "./insert";
import type { PlannedEvent } from "./plan";
import { ledgerOf } from "./problems";

const MOST_REMEMBERED = 2000;

/** By key, the open problems that this process wrote last. `aheadMs` is how far the database's clock is ahead of its own. */
const memoryOf = perContext(() => ({ open: new Map<string, Problem>(), aheadMs: 0 }));

export function noteDatabaseTime(ctx: Context, now: number): void {
  memoryOf(ctx).aheadMs = now - Date.now();
}

export function rememberProblems(ctx: Context, problems: Problem[]): void {
  const { open } = memoryOf(ctx);
  if (open.size > MOST_REMEMBERED) open.clear();
  for (const problem of problems) {
    if (problem.closed_at === null) open.set(problem.key, problem);
    else open.delete(problem.key);
  }
}

/** Gives the events that it stored. It gives and stores nothing if there is other news, a duplicate, or a row that has changed. */
export async function writeFurtherReports(
  ctx: Context,
  routing: Routing,
  candidates: PlannedEvent[],
): Promise<PlannedEvent[] | undefined> {
  const { open, aheadMs } = memoryOf(ctx);
  const known = new Set(candidates.filter(({ news }) => news).map(({ news }) => open.get(news?.report?.key ?? "")));
  if (known.has(undefined)) return undefined;
  const planned = assignIds(candidates, new Map());
  // An event has no `seq` yet, so its place in the list stands in for that.
  const ledger = ledgerOf(routing.configuration, [...known] as Problem[], Date.now() + aheadMs, planned);
  if (ledger.escalated.length > 0) return undefined;
  const problems = ledger.changed();
  const idAt = (place: number): string => (planned[place] as PlannedEvent).event.event_id;
  const links = ledger.links.map(({ event_seq, problem, role }) => ({ event_id: idAt(event_seq), problem, role }));
  const { seqs, versions } = (await insertEvents(ctx.db.hot.sql, routing.version, planned, { problems, links })) ?? {};
  if (!versions) return undefined;
  const written = problems.map((problem) => ({ ...problem, version: versions[problem.key] }));
  rememberProblems(ctx, written);
  return planned.filter(({ event }) => seqs?.has(event.event_id));
}
