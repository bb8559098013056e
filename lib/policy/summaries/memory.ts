import type { Group } from "./pile";

export const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const MOST_REMEMBERED = 500;

export interface Rules {
  collapse_seconds: number;
  messages_per_minute: number;
}

/** A wait that doubles each time it is needed again. */
interface Spacing {
  ms: number;
  until: number;
}

/** Urgent messages have one of these, and all others share one. */
interface Budget {
  /** When the messages of the last minute went. */
  sent: number[];
  /** All repeats that go on and on wait for the same moment, and so become one digest. */
  round: Spacing;
  /** Until the next digest. With `types`, the storm has lasted, and single messages wait for it too. */
  flood: Spacing & { types?: string[] };
}

/** What a lane has sent of late. It is stored as JSON, so that another worker goes on from there. */
export interface Memory {
  /** The rules that it was made under. */
  rules: string;
  urgent: Budget;
  lesser: Budget;
  /** By key: until when a message is a repeat, and how often it has passed even so, as a change of state. */
  windows: Record<string, { until: number; changes: number; inRound?: boolean }>;
  /** By concern: the newest news that the person has, with the title that it was sent under. */
  told: Record<string, { seq: number; news: Group["news"]; title: string }>;
  /** The concerns of which something may be held. */
  holding: string[];
}

/** Other rules start afresh, but for what the person was told. */
export function memoryUnder(rules: Rules, known?: Memory): Memory {
  const name = `${rules.collapse_seconds} ${rules.messages_per_minute}`;
  if (known?.rules === name) return known;
  const unused = (): Budget => ({ sent: [], round: { ms: 0, until: 0 }, flood: { ms: 0, until: 0 } });
  return { rules: name, urgent: unused(), lesser: unused(), windows: {}, told: known?.told ?? {}, holding: [] };
}

/** For when the clock has been set back by `ms`. */
export function setBack({ urgent, lesser, windows }: Memory, ms: number): void {
  for (const budget of [urgent, lesser]) budget.sent = budget.sent.map((at) => at - ms);
  for (const wait of [urgent.round, urgent.flood, lesser.round, lesser.flood, ...Object.values(windows)]) {
    wait.until -= ms;
  }
}

/** One request: a `single` message, `repeats` at the end of their window, what was past the `budget`, or a `backlog`. */
export interface Parcel<Member extends Group = Group> {
  kind: "single" | "repeats" | "budget" | "backlog";
  groups: Member[];
}

/** Notes a message that has arrived. One that failed has told nobody anything. */
export function remember(memory: Memory, rules: Rules, urgent: boolean, { kind, groups }: Parcel, now: number): void {
  const budget = memory[urgent ? "urgent" : "lesser"];
  const windowMs = rules.collapse_seconds * 1000;
  budget.sent = [...budget.sent.filter((at) => at > now - MINUTE_MS), now];
  const inRound = kind === "repeats" || kind === "budget";
  if (inRound && now >= budget.round.until) {
    const goesOn = now < budget.round.until + budget.round.ms;
    budget.round = doubled(goesOn ? budget.round.ms : windowMs, now);
  }
  if (kind === "budget") budget.flood = floodAfter(budget.flood, groups, rules, now);

  for (const { key, about, news, last, message } of groups) {
    const window = memory.windows[key];
    const passed = kind === "single" && window && window.until > now;
    const changes = passed ? window.changes + 1 : kind === "single" ? 0 : (window?.changes ?? 0);
    const until = Math.max(inRound ? budget.round.until : now + windowMs, window?.until ?? 0);
    renew(memory.windows, key, { until, changes, inRound });
    const seq = last.delivery.event_seq;
    if (news && seq > (memory.told[about]?.seq ?? 0)) renew(memory.told, about, { seq, news, title: message().title });
  }
  for (const table of [memory.windows, memory.told]) {
    for (const key of Object.keys(table).slice(0, -MOST_REMEMBERED)) delete table[key];
  }
}

/** What was renewed longest ago comes first, and is forgotten first. */
function renew<Value>(table: Record<string, Value>, key: string, value: Value): void {
  delete table[key];
  table[key] = value;
}

function doubled(ms: number, now: number): Spacing {
  const next = Math.min(2 * ms, HOUR_MS);
  return { ms: next, until: now + next };
}

/** A second digest within the hour makes a storm, which is over once a digest would have fitted in the budget. */
function floodAfter(flood: Budget["flood"], groups: Group[], rules: Rules, now: number): Budget["flood"] {
  if (now < flood.until) return flood;
  const isOver = flood.types && groups.length <= rules.messages_per_minute && !groups.some(({ mixed }) => mixed);
  if (isOver || now > flood.until + HOUR_MS) return { ms: MINUTE_MS, until: now + MINUTE_MS };
  return { ...doubled(flood.ms, now), types: [...new Set(groups.map(({ last }) => last.delivery.type))] };
}

export function noteHolding(memory: Memory, held: Group[], recalled: string[]): void {
  const concerns = new Set([...memory.holding, ...held.filter(({ news }) => news).map(({ about }) => about)]);
  memory.holding = [...concerns].filter((about) => !recalled.includes(about)).slice(-MOST_REMEMBERED);
}
