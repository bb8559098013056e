"use client";

import { useEffect, useEffectEvent, useState } from "react";
import useSWR from "swr";
import { send } from "@/components/api/client";
import { type Resource, useRead } from "@/components/api/use-api";
import type { SearchPage } from "@/lib/history/events/search";
import { type Prepared, urlOf } from "@/server/api/client/calls";

const PAGE = 50;

export interface Search {
  going: boolean;
  /** Why it ended early. */
  error?: Error;
  setGoing(going: boolean): void;
}

interface Progress<Item> {
  key: string;
  page?: SearchPage<Item>;
  stopped?: boolean;
  error?: Error;
}

/** A page of a list, kept fresh. If the server's search pauses, this has it go on until the page is full. */
export function useSearch<Item>(request: Prepared<SearchPage<Item>>): [Resource<SearchPage<Item>>, Search] {
  const url = urlOf(request);
  const [longAt, setLongAt] = useState<string>();
  // A long search is not repeated every few seconds, only after a write: `refreshAll` gives `round` a new value.
  const first = useRead(request, { live: longAt !== url });
  const { data: round } = useSWR("round", () => Date.now(), { revalidateOnFocus: false, revalidateOnReconnect: false });
  if (first.data?.searched && longAt !== url) setLongAt(url);

  const key = `${url} ${round} ${first.text}`;
  const [stored, store] = useState<Progress<Item>>({ key });
  const progress: Progress<Item> = stored.key === key ? stored : { key };
  const page = progress.page ?? first.data;
  const going = Boolean(page?.searched) && !progress.stopped;

  const readOn = useEffectEvent(async (): Promise<Progress<Item>> => {
    const { items = [], next_cursor: cursor } = page ?? {};
    try {
      const limit = Math.max(1, PAGE - items.length);
      const { data } = await send({ ...request, query: { ...request.query, cursor, limit } });
      return { key, page: { ...data, items: [...items, ...data.items] } };
    } catch (error) {
      return { key, page, stopped: true, error: error as Error };
    }
  });
  const step = going && `${key} ${page?.next_cursor}`;
  useEffect(() => {
    let wanted = Boolean(step);
    if (wanted) readOn().then((next) => wanted && store(next));
    return () => {
      wanted = false;
    };
  }, [step]);

  const setGoing = (goOn: boolean): void => store({ key, page, stopped: !goOn });
  return [
    { ...first, data: page },
    { going, error: progress.error, setGoing },
  ];
}
