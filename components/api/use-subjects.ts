import useSWR from "swr";
import type { QueryOf } from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage, readPages } from "@/server/api/client/pages";
import { send } from "./client";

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
