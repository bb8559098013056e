import type { EventTypeView } from "@/lib/config/event-types";
import type { Page } from "@/lib/paging";
import { type Resource, useApi } from "./use-api";

export function useCatalogue(): Resource<Page<EventTypeView>> {
  return useApi<Page<EventTypeView>>("/api/event-types?limit=1000");
}
