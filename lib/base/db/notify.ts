import type { Sql } from "./sql";

export const CHANNEL = "tierhook";

/**
 * What workers are told. A hint makes them quick; they find the same work by polling when one is lost.
 * `config`: the routing changed. `lanes`: deliveries were queued in these lanes. `priority`: and some pass the
 * backlog. `breaker`: someone else wrote these lanes' breakers or waiting deliveries. `job`: a job or a rewrite has
 * a step to take.
 */
export type Hint = "config" | "test" | "inbox" | "job" | `${LaneHintKind}:${string}`;
export type LaneHintKind = "lanes" | "priority" | "breaker";

/** A NOTIFY payload holds 8,000 bytes. Past this many lanes a hint names none, which means all. */
const MOST_LANES = 500;

export function laneHint(kind: LaneHintKind, laneIds: Iterable<number>): Hint {
  const ids = [...new Set(laneIds)];
  return `${kind}:${ids.length > MOST_LANES ? "" : ids.join()}`;
}

/** In a transaction, the hint goes out with the commit. */
export async function notify(sql: Sql, hint: Hint): Promise<void> {
  await sql("select pg_notify(:channel, :hint)::text", { channel: CHANNEL, hint });
}
