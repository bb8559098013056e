import type { Status } from "@/lib/health/status/schemas";
import { type Resource, useApi } from "./use-api";

/** The installation's status, kept fresh. All who ask share one request. */
export function useStatus(): Resource<Status> {
  return useApi("GET /api/status", { live: true });
}
