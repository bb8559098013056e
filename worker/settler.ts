import type { Sql } from "@/lib/base/db/sql";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import type { LaneReport } from "@/lib/queue/report";
import { type Settlement, settle } from "@/lib/queue/settle";

export interface Reporter {
  /** How many verdicts its next report holds. */
  readonly unreported: number;
  /** It is sending a backlog quickly, and nothing has failed. */
  readonly draining?: boolean;
  /** Hands over what has happened since the last report. */
  report(): LaneReport;
  settled(report: LaneReport): void;
  /** For when the lane has changed hands, and its report was refused. */
  leave(): void;
}

const GATHER_MS = 40;
const RETRY_MS = 500;
/** A long statement holds up every lane. Once it has this many verdicts, only small reports are added to it. */
const MOST_VERDICTS = 5000;
const SMALL_REPORT = 10;
/**
 * Each report updates the same few rows of its lane. While any transaction is open on the server their old versions
 * stay, and every later report walks them. So a lane that is draining reports once it has this many, or after this long.
 */
const FULL_REPORT = 200;
const DRAINING_MS = 500;

/** Writes the results of all lanes together, one statement at a time. A report is kept until it is written or refused. */
export class Settler {
  /** While results cannot be written, no lane sends: each further request could become a repeat. */
  failing = false;
  /** With the time by which each is written, even if it is draining. */
  readonly #waiting = new Map<Reporter, number>();
  readonly #unwritten = new Map<Reporter, LaneReport>();
  #timer?: NodeJS.Timeout;
  #writing = false;
  #hurried = false;
  #closed = false;

  constructor(
    private readonly sql: Sql,
    private readonly logFailure: (error: unknown) => void,
  ) {}

  /** With `hurry`, it does not wait for more results to gather. */
  soon(reporter: Reporter, hurry: boolean): void {
    if (hurry || !this.#waiting.has(reporter)) this.#waiting.set(reporter, hurry ? 0 : performance.now() + DRAINING_MS);
    this.#hurried ||= hurry && !this.#unwritten.has(reporter);
    this.#schedule(GATHER_MS);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #schedule(delayMs: number): void {
    if (this.#writing || this.#closed || this.#waiting.size + this.#unwritten.size === 0) return;
    if (this.#hurried && !this.failing) void this.#write();
    else this.#timer ??= setTimeout(() => this.#write(), this.failing ? RETRY_MS : delayMs);
  }

  async #write(): Promise<void> {
    const startedAt = performance.now();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#writing = true;
    this.#hurried = false;
    let room = MOST_VERDICTS;
    for (const [reporter, dueAt] of this.#waiting) {
      if (reporter.draining && reporter.unreported < FULL_REPORT && startedAt < dueAt) continue;
      if (this.#unwritten.has(reporter) || (room <= 0 && reporter.unreported > SMALL_REPORT)) continue;
      room -= reporter.unreported;
      this.#unwritten.set(reporter, reporter.report());
      this.#waiting.delete(reporter);
    }

    const entries = [...this.#unwritten];
    const settlements = entries.length === 0 ? [] : await this.#settle(entries.map(([, report]) => report));
    for (const [index, [reporter, report]] of entries.entries()) {
      if (settlements[index] === "busy") continue;
      this.#unwritten.delete(reporter);
      if (settlements[index] === "lost") reporter.leave();
      reporter.settled(report);
    }
    this.#writing = false;
    this.#schedule(startedAt + GATHER_MS - performance.now());
  }

  async #settle(reports: LaneReport[]): Promise<Settlement[]> {
    try {
      const settlements = await settle(this.sql, reports);
      this.failing = false;
      return settlements;
    } catch (error) {
      this.logFailure(error);
      this.failing = isDatabaseUnavailable(error);
      if (this.failing || reports.length === 1) return reports.map(() => "busy");
      // One lane's fault must not stop the others.
      const settlements: Settlement[] = [];
      for (const report of reports) settlements.push(...(await this.#settle([report])));
      return settlements;
    }
  }
}
