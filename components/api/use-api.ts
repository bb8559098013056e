"use client";

import { useState } from "react";
import { toast } from "sonner";
import useSWR, { mutate } from "swr";
import { type Answer, type ApiError, request } from "./client";

const REFRESH_MS = 3000;

export interface Resource<Data> {
  data: Data | undefined;
  etag: string | null;
  error: ApiError | undefined;
  reload(): void;
}

interface Reading<Data> extends Resource<Data> {
  /** The answer that `data` was parsed from. Empty until there is one. */
  text: string;
}

interface Options {
  /** Reads it again every few seconds, or every so many milliseconds. */
  live?: boolean | number;
  /** Goes on showing the last path's data while a new path loads, as a filtered list should. */
  keepPrevious?: boolean;
}

/** Reads a REST path, or nothing while it is null. */
export function useApi<Data>(path: string | null, { live = false, keepPrevious }: Options = {}): Reading<Data> {
  const swr = useSWR<Answer<Data>, ApiError>(path, (key: string) => request<Data>("GET", key), {
    refreshInterval: live === true ? REFRESH_MS : Number(live),
    revalidateOnFocus: Boolean(live),
    revalidateOnReconnect: Boolean(live),
    // A device that went offline must find out, and not go on showing the last figures.
    refreshWhenOffline: true,
    dedupingInterval: 500,
    keepPreviousData: keepPrevious,
    // SWR stops polling after an error, and its own retries back off for minutes.
    onErrorRetry: (error, _key, _config, revalidate, options) => {
      if (error.isOutage || error.code === "internal" || error.code === "proxy")
        setTimeout(revalidate, REFRESH_MS, options);
    },
  });
  const { data, text = "", etag = null } = swr.data ?? {};
  return { data, text, etag, error: swr.error, reload: () => void swr.mutate() };
}

/** Reads everything on the page again. Call it after a write. */
export async function refreshAll(): Promise<void> {
  await mutate(() => true);
}

export interface Action<Args extends unknown[]> {
  run(...args: Args): Promise<void>;
  busy: boolean;
}

/** A write behind a button: busy while it runs, a toast if it fails, and fresh figures afterwards. */
export function useAction<Args extends unknown[]>(write: (...args: Args) => Promise<unknown>): Action<Args> {
  const [busy, setBusy] = useState(false);

  async function run(...args: Args): Promise<void> {
    setBusy(true);
    try {
      await write(...args);
    } catch (error) {
      toast.error((error as Error).message);
    }
    await refreshAll();
    setBusy(false);
  }

  return { run, busy };
}
