import { CircleCheck, CircleSlash } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { type ApiError, api, send } from "@/components/api/client";
import { serverNow, useClock } from "@/components/api/clock";
import { useApi } from "@/components/api/use-api";
import type { FilterValues } from "@/components/lists/filters";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { ActionDialog } from "@/components/ui/dialog";
import { FirstFew } from "@/components/ui/disclosure";
import { SelectField } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import type { BulkRequest, BulkResult, Job, LeftOut } from "@/lib/controls/bulk/schemas";
import { prepare } from "@/server/api/client/calls";

/** `target` is for a backfill, whose filter is about events. It is empty until the user has chosen one. */
type Choice = { filter: FilterValues; except?: string[]; target?: string } | { ids: string[] };

interface Props {
  kind: Job["kind"];
  choice: Choice;
  /** Names what was chosen, such as "what nas missed". */
  what: string;
  /** The period that it opens with. */
  hours?: number;
  onStarted?(): void;
  children?: ReactNode;
}

const WORDS = {
  replay: {
    verb: "Replay",
    done: "replayed",
    doing: "Replaying",
    did: "Replayed",
    effect: "They are sent again in their original order, with the same event ids, as their targets are set up now.",
  },
  discard: {
    verb: "Discard",
    done: "discarded",
    doing: "Discarding",
    did: "Discarded",
    effect: "They are not sent. You can still find and replay them under Deliveries.",
  },
  backfill: {
    verb: "Send",
    done: "sent",
    doing: "Queueing",
    did: "Queued",
    effect: "The target gets those that it wants now and has no delivery of, in their original order.",
  },
};

/** In hours. */
const PERIODS = [
  [0, "Any time"],
  [1, "The last hour"],
  [24, "The last 24 hours"],
  [7 * 24, "The last 7 days"],
] as const;

async function post(
  kind: Job["kind"],
  { target = "", ...body }: BulkRequest & { target?: string },
  signal?: AbortSignal,
): Promise<BulkResult> {
  const request =
    kind === "backfill"
      ? prepare("POST /api/targets/{id}/backfill", { params: { id: target }, body })
      : prepare(`POST /api/deliveries/${kind}`, { body });
  return (await send(request, signal)).data;
}

type Count = Partial<BulkResult> & { error?: ApiError };

/**
 * Counts for a job, once there is a choice. With `keep`, the server stores the very set that it counted.
 * It hangs up when the choice changes or its component goes, and that ends the server's work too.
 */
export function useCount(kind: Job["kind"], choice: Choice | null, keep = false): Count {
  const asked = choice && JSON.stringify({ ...choice, dry_run: true, keep });
  const [count, setCount] = useState<Count & { to?: string }>({});
  useEffect(() => {
    if (!asked) return;
    const counting = new AbortController();
    post(kind, JSON.parse(asked), counting.signal)
      .catch((error: ApiError) => ({ error }))
      .then((answer) => counting.signal.aborted || setCount({ ...answer, to: kind + asked }));
    return () => counting.abort();
  }, [kind, asked]);
  // A count for an earlier choice must not be confirmed as if it were this one's.
  return count.to === kind + asked ? count : {};
}

function periodOf(hours: number): { hours: number; since: string } {
  return { hours, since: new Date(serverNow() - hours * 3_600_000).toISOString() };
}

/** Shows the count, and on confirmation takes exactly what was counted. */
export function BulkDialog({ kind, choice, what, hours = 0, onStarted, children }: Props): ReactNode {
  const [period, setPeriod] = useState(() => periodOf(hours));
  const choosePeriod = (chosen: string) => setPeriod(periodOf(Number(chosen)));
  const target = "filter" in choice ? choice.target : undefined;
  const narrowed =
    "filter" in choice && period.hours ? { ...choice, filter: { ...choice.filter, since: period.since } } : choice;
  const { matched, count_id, left_out = [], error } = useCount(kind, target === "" ? null : narrowed, true);
  const { verb, done, effect } = WORDS[kind];
  const counted = kind === "backfill" ? plural(matched ?? 0, "event") : countDeliveries(matched ?? 0);

  return (
    <ActionDialog
      title={`${verb} ${what}`}
      description={effect}
      action={matched ? `${verb} ${counted}` : verb}
      danger={kind === "discard"}
      disabled={!matched}
      onSubmit={() => post(kind, { target, count_id }).then(onStarted)}
    >
      {children}
      {"filter" in choice && !choice.filter.since && !choice.filter.event_id && (
        <SelectField label="Events from" value={period.hours} options={PERIODS} onValueChange={choosePeriod} />
      )}
      {error ? (
        <Notice tone="bad">{error.message}</Notice>
      ) : (
        <p role="status" hidden={target === ""} className="rounded-lg bg-sunken px-3 py-2.5 font-medium">
          {matched === undefined ? "Counting…" : `${counted} will be ${done}.`}
        </p>
      )}
      {left_out.length > 0 && (
        <Notice tone="warn">
          <LeftOutReasons reasons={left_out} />
        </Notice>
      )}
    </ActionDialog>
  );
}

/** The matches that a job does not take, with the reason and the way out. */
function LeftOutReasons({ reasons }: { reasons: LeftOut[] }): ReactNode {
  return (
    <FirstFew items={reasons} few={3}>
      {({ count, cause, next_step }) => (
        <p key={`${cause} ${count}`} className="font-normal wrap-anywhere">
          {formatCount(count)} cannot be sent. {cause} {next_step}
        </p>
      )}
    </FirstFew>
  );
}

const LINGER_MS = 6000;
const RUNNING_REFRESH_MS = 700;

/** Bulk jobs that are running or have just ended, whoever started them and on whichever page. */
export function JobProgress(): ReactNode {
  const query = { limit: 10 };
  const { data } = useApi("GET /api/jobs", { query, live: true });
  // While a job runs, the same read is made more often.
  const isRunning = data?.items.some((job) => job.state === "running");
  useApi("GET /api/jobs", isRunning ? { query, live: RUNNING_REFRESH_MS } : null);

  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-4 bottom-4 z-30 ml-auto flex max-w-sm flex-col gap-2"
    >
      {data?.items.map((job) => (job.matched > 0 || job.left_out.length > 0) && <JobCard key={job.id} job={job} />)}
    </div>
  );
}

const PROGRESS_BAR =
  "mt-1.5 block h-1 w-full appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-ink [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-ink";

function JobCard({ job }: { job: Job }): ReactNode {
  const cancel = () => api("DELETE /api/jobs/{id}", { params: { id: job.id } });
  const shown = useClock((now) => !job.finished_at || now - Date.parse(job.finished_at) < LINGER_MS, false);
  if (!shown) return null;

  const { doing, did } = WORDS[job.kind];
  const look = "flex items-center gap-3 rounded-lg border bg-raised p-3 font-medium shadow-overlay";
  if (job.state !== "running") {
    const Icon = job.state === "done" ? CircleCheck : CircleSlash;
    return (
      <div className={look}>
        <Icon className={cn("size-4 shrink-0", job.state === "done" ? "text-good" : "text-faint")} />
        <div>
          <p>
            {job.state === "cancelled" && "Cancelled. "}
            {did} {countDeliveries(job.done - job.skipped)}.
            {job.skipped > 0 && ` ${formatCount(job.skipped)} had changed meanwhile, or could no longer be sent.`}
          </p>
          <LeftOutReasons reasons={job.left_out} />
        </div>
      </div>
    );
  }
  return (
    <div className={look}>
      <div className="flex-1 tabular-nums">
        {doing} {formatCount(job.done)} of {formatCount(job.matched)}
        <progress aria-label={doing} value={job.done} max={job.matched} className={PROGRESS_BAR} />
      </div>
      <Button size="sm" needs="operator" className="pointer-events-auto" action={cancel}>
        Cancel
      </Button>
    </div>
  );
}
