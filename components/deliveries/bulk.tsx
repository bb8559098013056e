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
import { countDeliveries, plural } from "@/lib/base/counts";
import type { BulkRequest, BulkResult, Job } from "@/lib/controls/bulk/schemas";
import { LeftOutReasons } from "./left-out";

/** `target` is for a backfill, whose filter is about events. It is empty until the user has chosen one. */
export type Choice = { filter: FilterValues; except?: string[]; target?: string } | { ids: string[] };

export interface Bulk {
  kind: Job["kind"];
  choice: Choice;
  /** Names what was chosen, such as "what nas missed". */
  what: string;
}

const WORDS = {
  replay: {
    verb: "Replay",
    done: "replayed",
    effect: "They are sent again in their original order, with the same event ids, as the target is set up now.",
  },
  discard: {
    verb: "Discard",
    done: "discarded",
    effect: "They are not sent. You can still find and replay them under Deliveries.",
  },
  backfill: {
    verb: "Send",
    done: "sent",
    effect: "The target gets those that it wants now and has never had, in their original order.",
  },
};

const PERIODS = [
  ["The last hour", 1],
  ["The last 24 hours", 24],
  ["The last 7 days", 7 * 24],
] as const;

function post(kind: Job["kind"], { target = "", ...body }: BulkRequest & { target?: string }): Promise<BulkResult> {
  if (kind === "backfill") return api("POST /api/targets/{id}/backfill", { params: { id: target }, body });
  return api(`POST /api/deliveries/${kind}`, { body });
}

/** Counts for a job, once there is a choice. With `keep`, the server holds on to the very set that it counted. */
export function useCount(
  kind: Job["kind"],
  choice: Choice | null,
  keep = false,
): Partial<BulkResult> & { error?: ApiError } {
  const { data, error, isValidating } = useSWR<BulkResult, ApiError>(
    choice && [kind, choice, keep],
    () => post(kind, { ...(choice as BulkRequest), dry_run: true, keep }),
    { dedupingInterval: 0, revalidateOnFocus: false, revalidateOnReconnect: false, shouldRetryOnError: !keep },
  );
  // A count from an earlier look must not be confirmed as if it were this one's.
  if (isValidating) return {};
  return error ? { error } : { ...data };
}

interface Props extends Bulk {
  /** The period that it opens with. */
  hours?: number;
  onClose(): void;
  onStarted?(): void;
  children?: ReactNode;
}

function periodOf(hours: number): { hours: number; since: string } {
  return { hours, since: new Date(serverNow() - hours * 3_600_000).toISOString() };
}

/** Shows the count, and on confirmation takes exactly what was counted. */
export function BulkDialog({ kind, choice, what, onClose, hours = 0, onStarted, children }: Props): ReactNode {
  const [period, setPeriod] = useState(() => periodOf(hours));
  const target = "filter" in choice ? choice.target : undefined;
  const narrowed =
    "filter" in choice && period.hours ? { ...choice, filter: { ...choice.filter, since: period.since } } : choice;
  const { matched, count_id, left_out = [], error } = useCount(kind, target === "" ? null : narrowed, true);
  const { verb, done, effect } = WORDS[kind];
  const counted = kind === "backfill" ? plural(matched ?? 0, "event") : countDeliveries(matched ?? 0);

  async function start(): Promise<void> {
    await post(kind, { target, count_id });
    onStarted?.();
    // Closed first, or the refresh would have it count once more.
    flushSync(onClose);
    void refreshAll();
  }

  return (
    <Confirm
      title={`${verb} ${what}`}
      description={effect}
      action={matched ? `${verb} ${counted}` : verb}
      danger={kind === "discard"}
      disabled={!matched}
      onConfirm={start}
      onClose={onClose}
    >
      {children}
      {"filter" in choice && !choice.filter.since && !choice.filter.event_id && (
        <Field label="Events from">
          <Select value={period.hours} onChange={(event) => setPeriod(periodOf(Number(event.target.value)))}>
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
        <p role="status" hidden={target === ""} className="rounded-lg bg-sunken px-3 py-2.5 font-medium">
          {matched === undefined ? "Counting…" : `${counted} will be ${done}.`}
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
