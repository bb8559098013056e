import { CircleCheck, CircleSlash } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useClock } from "@/components/api/clock";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { countDeliveries, formatCount } from "@/lib/base/counts";
import type { Job } from "@/lib/controls/bulk/schemas";
import { LeftOutReasons } from "./bulk";

const LINGER_MS = 6000;
const RUNNING_REFRESH_MS = 700;
const VERBS = {
  replay: ["Replaying", "Replayed"],
  discard: ["Discarding", "Discarded"],
  backfill: ["Queueing", "Queued"],
};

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

function JobCard({ job }: { job: Job }): ReactNode {
  const canCancel = useCan("operator");
  const cancel = () => api("DELETE /api/jobs/{id}", { params: { id: job.id } });
  const shown = useClock((now) => !job.finished_at || now - Date.parse(job.finished_at) < LINGER_MS, false);
  if (!shown) return null;

  const [doing, did] = VERBS[job.kind];
  const look = "flex items-center gap-3 rounded-lg border bg-raised p-3 font-medium shadow-overlay";
  if (job.state !== "running") {
    return (
      <div className={look}>
        {job.state === "done" ? (
          <CircleCheck className="size-4 shrink-0 text-good" />
        ) : (
          <CircleSlash className="size-4 shrink-0 text-faint" />
        )}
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
        <div
          role="progressbar"
          aria-label={doing}
          aria-valuenow={job.done}
          aria-valuemax={job.matched}
          className="mt-1.5 h-1 rounded-full bg-line"
        >
          <div
            className="h-full rounded-full bg-ink transition-[width]"
            style={{ width: `${(100 * job.done) / job.matched}%` }}
          />
        </div>
      </div>
      {canCancel && (
        <Button size="sm" className="pointer-events-auto" action={cancel}>
          Cancel
        </Button>
      )}
    </div>
  );
}
