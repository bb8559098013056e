import type { ReactNode } from "react";
import { State, type Tone } from "@/components/ui/badge";
import { formatDuration, formatLatency } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { AttemptRecord, DeliveryDetail } from "@/lib/history/deliveries/schemas";
import { describeOutcome, STATE_LOOKS } from "./wording";

/** A delivery's life, oldest first: queued, each attempt, and its end or its next attempt. */
export function Timeline({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const { state, history, finished_at, next_attempt_at } = delivery;
  return (
    <ol aria-label="Timeline">
      <Step title="Queued" time={<RelativeTime time={delivery.created_at} />} />
      {history.map((attempt, index) => (
        <AttemptStep key={`${attempt.attempt} ${attempt.at}`} attempt={attempt} previous={history[index - 1]} />
      ))}
      {finished_at && state !== "delivered" && (
        <Step
          tone={STATE_LOOKS[state].tone}
          title={state === "discarded" ? "Discarded" : "Became a dead letter"}
          time={<RelativeTime time={finished_at} />}
        />
      )}
      {!finished_at && (
        <Step
          tone="info"
          title={history.length > 0 ? "Next attempt" : "First attempt"}
          time={next_attempt_at ? <RelativeTime time={next_attempt_at} wording="due" /> : "when the target is resumed"}
        />
      )}
    </ol>
  );
}

function AttemptStep({ attempt, previous }: { attempt: AttemptRecord; previous?: AttemptRecord }): ReactNode {
  const { category, status, explanation, free, repeated, note, summary } = attempt;
  const gap = previous ? (Date.parse(attempt.at) - Date.parse(previous.at)) / 1000 : 0;
  const newCause = explanation?.cause !== previous?.explanation?.cause && explanation?.cause;
  const title = (
    <>
      {free ? plural(repeated, "probe") : `Attempt ${attempt.attempt}`}
      <span className="font-normal text-muted">
        {category ? describeOutcome(category, status) : status ? `Delivered (HTTP ${status})` : "Delivered"} ·{" "}
        {formatLatency(attempt.latency_ms)}
      </span>
      {gap >= 1 && <span className="font-normal text-faint">after {formatDuration(gap)}</span>}
    </>
  );
  const inSummary = summary && `It went in a summary of ${plural(summary.count, "message")}.`;
  const remarks = [newCause, free && "This spent no attempt.", inSummary, note].filter(Boolean).join(" ");
  return (
    <Step tone={category ? "bad" : "good"} title={title} time={<RelativeTime time={attempt.at} />}>
      {remarks}
    </Step>
  );
}

interface StepProps {
  tone?: Tone;
  title: ReactNode;
  time: ReactNode;
  children?: string;
}

function Step({ tone, title, time, children }: StepProps): ReactNode {
  return (
    <li className="relative flex gap-1.5 not-last:pb-3.5 not-last:before:absolute not-last:before:top-4.5 not-last:before:-bottom-0.5 not-last:before:left-[3.5px] not-last:before:border-l not-last:before:border-line-strong">
      <State tone={tone} className="mr-1.5 h-5" />
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap gap-x-2 font-medium">{title}</p>
        {children && <p className="text-xs/5 text-faint">{children}</p>}
      </div>
      <span className="text-faint">{time}</span>
    </li>
  );
}
