import { useState } from "react";
import { toast } from "sonner";
import useSWR, { mutate } from "swr";
import type { Page } from "@/lib/base/paging";
import type { EventTypeView } from "@/lib/config-edit/event-types";
import type { Status } from "@/lib/health/status/schemas";
import {
  type AnswerOf,
  type Args,
  type InputOf,
  type Prepared,
  prepare,
  type QueryOf,
  type RouteName,
  urlOf,
} from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage, readPages } from "@/server/api/client/pages";
import { type Answer, type ApiError, send } from "./client";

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
  /** Goes on showing the last answer while a changed request loads, as a filtered list should. */
  keepPrevious?: boolean;
}

/** Reads a route, or nothing while the input is null. */
export function useApi<Name extends Extract<RouteName, `GET ${string}`>>(
  name: Name,
  ...[input]: Args<InputOf<Name> & Options> | [input: (InputOf<Name> & Options) | null]
): Reading<AnswerOf<Name>> {
  return useRead(input === null ? null : prepare(name, input as InputOf<Name>), input ?? {});
}

/** `useApi`, for a request that is prepared elsewhere. Its URL is its key in the cache. */
export function useRead<Data>(request: Prepared<Data> | null, { live = false, keepPrevious }: Options): Reading<Data> {
  const swr = useSWR<Answer<Data>, ApiError>(request && urlOf(request), request && (() => send(request)), {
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

/** A whole list, for a menu or a filter to offer. It is empty while it loads. */
export function useAll<Name extends ListName>(name: Name, query?: QueryOf<Name>): ItemOf<Name>[] {
  const { data } = useSWR(["all", name, query], () => readPages(send, preparePage(name, query)), {
    revalidateOnFocus: false,
  });
  return data?.items ?? [];
}

export function useEventTypes(): string[] {
  return useAll("GET /api/event-types").map(({ type }) => type);
}

export function useSourceNames(): string[] {
  return useAll("GET /api/sources").map(({ name }) => name);
}

export function useCatalogue(): Resource<Page<EventTypeView>> {
  return useApi("GET /api/event-types", { query: { limit: 1000 } });
}

/** The installation's status, kept fresh. All who ask share one request. */
export function useStatus(): Resource<Status> {
  return useApi("GET /api/status", { live: true });
}
