import type { Page } from "@/lib/base/paging";
import type { EventTypeView } from "@/lib/config-edit/event-types";
import { type Resource, useApi } from "./use-api";

export function useCatalogue(): Resource<Page<EventTypeView>> {
  return useApi("GET /api/event-types", { query: { limit: 1000 } });
}
