import type { HoldReason } from "@/lib/events/delivery";
import { FORMATS } from "@/lib/payload/formats";
import { type Memory, MINUTE_MS, type Parcel, type Rules } from "./memory";
import { type Group, type Pile, type Piled, splitFirst } from "./pile";

/** So few are better read one by one, even after an outage. */
const FEW = 3;
/** So many different messages at once are a backlog, however young they are. */
const MANY = 100;
/** In a row of changes, good news passes this often. After that the person stays warned until the next summary. */
const MOST_FLAPS = 3;
const MOST_URGENT_DIGESTS = 5;

/** Each delivery of the pile is in one parcel or one hold. With `recall` there are neither: pile them again after it. */
export interface Plan<Item extends Piled> {
  parcels: Parcel<Group<Item>>[];
  holds: { group: Group<Item>; reason: HoldReason; until: number }[];
  /** The concerns whose held deliveries must go first. */
  recall: string[];
}

/** What becomes of the deliveries that are due. `quietUntil` is the end of the quiet hours that the pile is in. */
export function planPile<Item extends Piled>(
  pile: Pile<Item>,
  memory: Memory,
  rules: Rules,
  now: number,
  quietUntil: number,
): Plan<Item> {
  const { urgent } = pile;
  const { sent, flood } = memory[urgent ? "urgent" : "lesser"];
  const recent = sent.filter((at) => at > now - MINUTE_MS);
  const floodUntil = flood.types ? flood.until : 0;
  const plan: Plan<Item> = { parcels: [], holds: [], recall: [] };
  const groups = inTurn([...pile.groups.values()]);
  const count = groups.reduce((total, { members }) => total + members.length, 0);
  const isBacklog = (pile.late && count > FEW) || groups.length - pile.alone > MANY;
  const told = new Map(Object.entries(memory.told).map(([about, { seq, news }]) => [about, { seq, news }]));
  /** What goes in a digest now, and what is past the budget. */
  let digest: Group<Item>[] = [];
  let excess: Group<Item>[] = [];

  const hasRoom = ({ last }: Group): boolean =>
    recent.length + plan.parcels.length < rules.messages_per_minute &&
    // A storm of one urgent type does not keep another type waiting.
    (now >= floodUntil || (urgent && !flood.types?.includes(last.delivery.type)));
  const holdRepeats = (group: Group<Item>, until: number): void =>
    void plan.holds.push({ group, reason: "repeat", until: Math.max(until, floodUntil) });

  /** What is older news of the same concern goes first. */
  function sendEarlier(about: string): void {
    if (!urgent && memory.holding.includes(about)) plan.recall.push(about);
    const isOther = (group: Group): boolean => group.about !== about || !group.news;
    const earlier = [...plan.holds.map(({ group }) => group), ...digest, ...excess].filter((group) => !isOther(group));
    plan.holds = plan.holds.filter(({ group }) => isOther(group));
    digest = digest.filter(isOther);
    excess = excess.filter(isOther);
    plan.parcels.push(...digestsOf("backlog", earlier, urgent));
  }

  for (const group of groups) {
    const { key, about, news, held, last } = group;
    const window = memory.windows[key];
    const before = told.get(about);
    const isNewest = news && last.delivery.event_seq > (before?.seq ?? 0);
    const changes = isNewest && before && before.news !== news;
    const passes = changes && (news === "bad" || (window?.changes ?? 0) < MOST_FLAPS);

    if (group.alone) plan.parcels.push({ kind: "single", groups: [group] });
    else if (pile.quiet) plan.holds.push({ group, reason: "quiet_hours", until: quietUntil });
    else if (held === "recalled") plan.parcels.push({ kind: "backlog", groups: [group] });
    else if (held === "budget" || held === "quiet_hours" || (isBacklog && !urgent)) digest.push(group);
    else if (window && window.until > now && !passes) holdRepeats(group, window.until);
    else if (held && (window?.inRound || !hasRoom(group))) digest.push(group);
    else if (!hasRoom(group) || group.mixed) excess.push(group);
    else {
      if (changes) sendEarlier(about);
      if (isNewest) told.set(about, { seq: last.delivery.event_seq, news });
      const [first, rest] = held || isBacklog ? [group] : splitFirst(group);
      plan.parcels.push({ kind: held ? "repeats" : "single", groups: [first] });
      if (rest) holdRepeats(rest, now + rules.collapse_seconds * 1000);
    }
  }
  if (plan.recall.length > 0) return { parcels: [], holds: [], recall: plan.recall };

  // The first digest of urgent messages does not wait for the minute to end.
  const nextDigestAt = urgent || now < floodUntil ? flood.until : Math.max(flood.until, (recent[0] ?? 0) + MINUTE_MS);
  const goesNow = digest.length > 0 || now >= nextDigestAt;
  const wasPastBudget = digest.some(({ held }) => held === "budget") || (goesNow && excess.length > 0);
  if (goesNow) digest.push(...excess);
  else for (const group of excess) plan.holds.push({ group, reason: "budget", until: nextDigestAt });
  const kind = wasPastBudget ? "budget" : digest.some(({ held }) => held === "repeat") ? "repeats" : "backlog";
  // While a storm lasts, the number of messages matters more than their text.
  plan.parcels.push(...digestsOf(kind, digest, urgent && now > flood.until + MINUTE_MS));
  return plan;
}

/** Priority events get the budget first. The news of one concern keeps its order. */
function inTurn<Member extends Group>(groups: Member[]): Member[] {
  const ahead = new Set(groups.filter(({ last }) => last.delivery.priority).map(({ about }) => about));
  const goesAhead = ({ about, news, last }: Group): number => Number(news ? ahead.has(about) : last.delivery.priority);
  return groups.toSorted((a, b) => goesAhead(b) - goesAhead(a));
}

/** One digest for each kind of request. With `whole`, a few more where that keeps their texts from being cut. */
function digestsOf<Member extends Group>(kind: Parcel["kind"], groups: Member[], whole: boolean): Parcel<Member>[] {
  const parcels: Parcel<Member>[] = [];
  const open = new Map<string, { groups: Member[]; room: number }>();
  for (const group of groups) {
    const { target } = group.last;
    const { title, body } = whole ? group.message() : { title: "", body: "" };
    const size = whole ? Buffer.byteLength(title + body) + 30 : 0;
    let digest = open.get(group.request);
    if (!digest || (size > digest.room && parcels.length < MOST_URGENT_DIGESTS)) {
      digest = { groups: [], room: 0.9 * (FORMATS[target.format].limit?.most ?? 20_000) };
      open.set(group.request, digest);
      parcels.push({ kind, groups: digest.groups });
    }
    digest.groups.push(group);
    digest.room -= size;
  }
  return parcels;
}
