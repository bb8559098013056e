import { type QueryValues, urlOf } from "@/server/api/client/calls";

/** The address of a page, without the values that are empty. */
export function withQuery(path: string, query: QueryValues): string {
  return urlOf({ path, query: Object.fromEntries(Object.entries(query).filter(([, value]) => value !== "")) });
}
