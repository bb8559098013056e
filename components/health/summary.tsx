import { CircleAlert, CircleCheck, CircleDashed, CirclePause, TriangleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/components/ui/cn";
import { formatDuration } from "@/components/ui/format";
import { Figure, Figures } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/base/counts";
import type { Status } from "@/lib/health/status/schemas";
import { headline } from "./headline";

const ICONS = {
  good: [CircleCheck, "text-good-mark"],
  warn: [TriangleAlert, "text-warn-mark"],
  bad: [CircleAlert, "text-bad-mark"],
  info: [CirclePause, "text-info-mark"],
  neutral: [CircleDashed, "text-faint"],
} as const;

export function Headline({ status, lost }: { status?: Status; lost: boolean }): ReactNode {
  const known = status ? headline(status) : { tone: "neutral" as const, sentence: "Checking…" };
  const [Icon, colour] = lost ? [Unplug, "text-faint"] : ICONS[known.tone];
  return (
    <div className="flex gap-3">
      <Icon className={cn("mt-0.5 size-6 shrink-0", colour)} />
      <div className="min-w-0">
        <h1 className="text-lg font-semibold md:text-xl">
          {lost ? "Health is unknown while the connection is lost." : known.sentence}
        </h1>
        <p className="mt-0.5 min-h-5 text-muted">
          {status && `${plural(status.workers.length, "worker")} running · `}
          {status && !status.last_event_at && "no event yet"}
          {status?.last_event_at && (
            <>
              last event <RelativeTime time={status.last_event_at} />
            </>
          )}
        </p>
      </div>
    </div>
  );
}

export function Totals({ status: { targets, totals, backlog_oldest_seconds: oldest } }: { status: Status }): ReactNode {
  return (
    <Figures>
      <Figure name="Healthy targets" note={`of ${formatCount(targets.total)}`}>
        {formatCount(targets.healthy)}
      </Figure>
      <Figure
        name="Backlog"
        href="/deliveries?state=pending,retrying"
        note={oldest >= 1 && `oldest ${formatDuration(oldest)}`}
      >
        {formatCount(totals.pending + totals.retrying)}
      </Figure>
      <Figure name="Dead letters" href="/dead-letters">
        {formatCount(totals.dead_letter)}
      </Figure>
      <Figure name="Delivered" note="in the kept history" href="/deliveries?state=delivered">
        {formatCount(totals.delivered)}
      </Figure>
    </Figures>
  );
}
