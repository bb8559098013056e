import { parseAsString, useQueryStates } from "nuqs";
import type { QueryOf, RouteName } from "@/server/api/client/calls";

type NamesOf<Name extends RouteName> = readonly (keyof QueryOf<Name>)[];

const SHARED = ["q", "event", "event_id", "level", "pair", "account", "since", "until"] as const;
const OUTCOME = ["target", "category", "cause", "finished_since", "finished_until"] as const;
export const EVENT_FILTERS = [...SHARED, "unwanted"] as const satisfies NamesOf<"GET /api/events">;
export const DEAD_LETTER_FILTERS = [...SHARED, ...OUTCOME] as const;
export const DELIVERY_FILTERS = [...DEAD_LETTER_FILTERS, "state"] as const satisfies NamesOf<"GET /api/deliveries">;

export type FilterName = (typeof EVENT_FILTERS | typeof DELIVERY_FILTERS)[number] | "action" | "sender";
export type FilterValues = Partial<Record<FilterName, string>>;

export interface Filters {
  names: readonly FilterName[];
  /** Those that are set. */
  values: FilterValues;
  /** Changes some, and goes back to the first page. */
  set(changes: Partial<Record<FilterName, string | null>>): void;
  clear(): void;
  cursor: string | null;
  goToPage(cursor: string | null): void;
}

/** A list's filters and page. They live in the URL, under the names that the REST API gives them. */
export function useFilters(names: readonly FilterName[]): Filters {
  const [{ cursor = null, ...all }, setAll] = useQueryStates(
    Object.fromEntries([...names, "cursor"].map((name) => [name, parseAsString])),
  );
  return {
    names,
    values: Object.fromEntries(Object.entries(all).filter(([, value]) => value)),
    set: (changes) =>
      setAll({
        ...Object.fromEntries(Object.entries(changes).map(([name, value]) => [name, value || null])),
        cursor: null,
      }),
    clear: () => setAll(null),
    cursor,
    goToPage: (next) => setAll({ cursor: next }, { history: "push", scroll: true }),
  };
}
