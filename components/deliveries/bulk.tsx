"use client";

import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import useSWR from "swr";
import { type ApiError, api } from "@/components/api/client";
import { serverNow } from "@/components/api/clock";
import { refreshAll } from "@/components/api/use-api";
import type { FilterValues } from "@/components/lists/filters";
import { Confirm } from "@/components/ui/confirm";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { countDeliveries } from "@/lib/base/counts";
import type { BulkRequest, BulkResult, Job } from "@/lib/controls/bulk/schemas";
import { LeftOutReasons } from "./left-out";

export type Choice = { filter: FilterValues; except?: string[] } | { ids: string[] };

export interface Bulk {
  kind: Job["kind"];
  choice: Choice;
  /** Names what was chosen, such as "what nas missed". */
  what: string;
}

const WORDS = {
  replay: {
    verb: "Replay",
    effect: "They are sent again in their original order, with the same event ids, as the target is set up now.",
  },
  discard: {
    verb: "Discard",
    effect: "They leave the dead letters without being sent. You can still find and replay them under Deliveries.",
  },
};

const PERIODS = [
  ["The last hour", 1],
  ["The last 24 hours", 24],
  ["The last 7 days", 7 * 24],
] as const;

/** Counts for a replay or discard. With `keep`, the server holds on to the very set that it counted. */
export function useCount(kind: Job["kind"], choice: Choice, keep = false): Partial<BulkResult> & { error?: ApiError } {
  const { data, error, isValidating } = useSWR<BulkResult, ApiError>(
    [kind, choice, keep],
    () => api(`POST /api/deliveries/${kind}`, { body: { ...(choice as BulkRequest), dry_run: true, keep } }),
    { dedupingInterval: 0, revalidateOnFocus: false, revalidateOnReconnect: false, shouldRetryOnError: !keep },
  );
  // A count from an earlier look must not be confirmed as if it were this one's.
  if (isValidating) return {};
  return error ? { error } : { ...data };
}

/** Shows the count, and on confirmation takes exactly what was counted. */
export function BulkDialog({
  kind,
  choice,
  what,
  onClose,
  onStarted,
}: Bulk & { onClose(): void; onStarted?(): void }): ReactNode {
  const [period, setPeriod] = useState({ hours: 0, since: "" });
  const narrowed =
    "filter" in choice && period.hours ? { ...choice, filter: { ...choice.filter, since: period.since } } : choice;
  const { matched, count_id, left_out = [], error } = useCount(kind, narrowed, true);
  const { verb, effect } = WORDS[kind];

  async function start(): Promise<void> {
    await api(`POST /api/deliveries/${kind}`, { body: { count_id } });
    onStarted?.();
    // Closed first, or the refresh would have it count once more.
    flushSync(onClose);
    void refreshAll();
  }

  function choosePeriod(hours: number): void {
    setPeriod({ hours, since: new Date(serverNow() - hours * 3_600_000).toISOString() });
  }

  return (
    <Confirm
      title={`${verb} ${what}`}
      description={effect}
      action={matched ? `${verb} ${countDeliveries(matched)}` : verb}
      danger={kind === "discard"}
      disabled={!matched}
      onConfirm={start}
      onClose={onClose}
    >
      {"filter" in choice && !choice.filter.since && (
        <Field label="Events from">
          <Select value={period.hours} onChange={(event) => choosePeriod(Number(event.target.value))}>
            <option value={0}>Any time</option>
            {PERIODS.map(([label, hours]) => (
              <option key={hours} value={hours}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {error ? (
        <Notice tone="bad">{error.message}</Notice>
      ) : (
        <p role="status" className="rounded-lg bg-sunken px-3 py-2.5 font-medium">
          {matched === undefined ? "Counting…" : `${countDeliveries(matched)} will be ${kind}ed.`}
        </p>
      )}
      {left_out.length > 0 && (
        <Notice tone="warn">
          <LeftOutReasons reasons={left_out} />
        </Notice>
      )}
    </Confirm>
  );
}
