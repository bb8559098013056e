/**
 * SQL for the waiting deliveries in one state. `between` keeps `state` in the sort order,
 * which then only the index that is meant can give.
 */
export function inState(state: "pending" | "retrying"): string {
  return `state between '${state}' and '${state}'`;
}
