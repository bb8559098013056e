// A target gets so many messages a minute. Past that there is a storm, in which only digests go, ever further apart.
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Budget } from "./item";
import type { Topic } from "./topics";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** An urgent message must have left within the minute, so it waits a little less. */
const URGENT_WAIT_MS = 57_000;
const URGENT_STORM_MS = 10 * MINUTE_MS;
const MOST_PARTS = 5;

type Allowance = Pick<EffectiveTarget, "messages_per_minute">;

/** Each sender's urgent messages have a budget of their own, so that no other flood delays them. */
export function budgetOf({ level, lead }: Topic, budgets: Budget[]): Budget {
  const sender = level === "urgent" ? lead.said.sender : "";
  return budgets.find((one) => one.sender === sender) ?? { sender, last_at: 0, ages: [], storm_since: null, parts: 0 };
}

/** When the next message may go. The parts of one summary count as one. */
export function spentUntil(budget: Budget, { messages_per_minute }: Allowance): number {
  const { last_at, ages, storm_since, parts, sender } = budget;
  if (parts > 0) return 0;
  if (storm_since !== null) return last_at + gapOf(budget);
  const oldest = ages[messages_per_minute - 1];
  return oldest === undefined ? 0 : last_at - oldest + (sender ? URGENT_WAIT_MS : MINUTE_MS);
}

/** The wait for a storm's next digest is as long as the storm has lasted, so it doubles, up to an hour. */
function gapOf({ sender, last_at, storm_since }: Budget): number {
  const age = last_at - (storm_since ?? last_at);
  return sender && age < URGENT_STORM_MS ? URGENT_WAIT_MS : Math.min(Math.max(age, MINUTE_MS), HOUR_MS);
}

/** A storm is over once the topics that came since its last digest would have fitted in half the budget. */
function stormGoesOn({ storm_since, last_at }: Budget, allowed: Allowance, topics: number, now: number): boolean {
  return storm_since !== null && topics > (allowed.messages_per_minute / 2) * Math.max(1, (now - last_at) / MINUTE_MS);
}

/** In a storm the number of messages matters more than their text, so a digest is then a single one. */
export function isLastPart(budget: Budget, allowed: Allowance, topics: number, now: number): boolean {
  return budget.parts + 1 >= MOST_PARTS || (budget.parts === 0 && stormGoesOn(budget, allowed, topics, now));
}

interface Spending {
  now: number;
  /** How many topics were ready to go, and whether the budget had held any. */
  topics: number;
  wasHeld: boolean;
  /** More of the same summary is to come. */
  goesOn: boolean;
}

export function spend(budget: Budget, allowed: Allowance, { now, topics, wasHeld, goesOn }: Spending): Budget {
  const { sender, last_at, ages, parts } = budget;
  const since = Math.max(0, now - last_at);
  let { storm_since } = budget;
  if (parts === 0 && storm_since === null && wasHeld) storm_since = now;
  else if (parts === 0 && !stormGoesOn(budget, allowed, topics, now)) storm_since = null;
  const recent = [0, ...ages.map((age) => Math.round(age + since))].filter((age) => age < MINUTE_MS);
  return { sender, last_at: now, ages: recent, storm_since, parts: goesOn ? parts + 1 : 0 };
}
