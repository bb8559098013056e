import useSWR from "swr";
import type { Page } from "@/lib/base/paging";
import type { EventTypeView } from "@/lib/config-edit/event-types";
import type { Status } from "@/lib/health/status/schemas";
import type { QueryOf } from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage, readPages } from "@/server/api/client/pages";
import { send } from "./client";
import { type Resource, useApi } from "./use-api";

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
