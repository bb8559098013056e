/**
 * SQL for the waiting deliveries in one state. With `=`, Postgres drops `state` from an `order by`, and may then
 * walk a slower index that has the rest of that order. With `between` it has to use the index that includes `state`.
 */
export function inState(state: "pending" | "retrying"): string {
  return `state between '${state}' and '${state}'`;
}
