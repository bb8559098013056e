import { hash } from "node:crypto";
import { FORMATS } from "@/lib/payload/formats";
import type { Summary } from "@/lib/payload/messages/message";
import { summarize } from "@/lib/payload/messages/summary";
import type { Memory, Parcel } from "./memory";
import type { Group, Piled } from "./pile";

/**
 * A parcel as a request. The newest delivery leads it, and what becomes of that one becomes of the `others`.
 * Its news is added to `told`, for the parcels after it.
 */
export function outgoing<Item extends Piled>(
  { kind, groups }: Parcel<Group<Item>>,
  told: Memory["told"],
): { lead: Item; others: number[]; summary?: Summary } {
  const oldestFirst = groups.toSorted((a, b) => a.last.delivery.event_seq - b.last.delivery.event_seq);
  const { last: lead, held, alone, about, news } = oldestFirst.at(-1) as Group<Item>;
  const members = groups.flatMap((group) => group.members).sort((a, b) => a - b);
  const wereHeld = held === "repeat" || kind === "repeats" || (held === "recalled" && told[about]?.news === news);
  // The message that they were held behind may have failed, and then goes with them.
  const areRepeats =
    wereHeld && !groups.some(({ first: { delivery }, members }) => !delivery.held && members[0] === delivery.event_seq);
  const latest = alone ? [] : latestStates(oldestFirst, told);
  for (const { about, news, last, message } of oldestFirst) {
    const seq = last.delivery.event_seq;
    if (news && seq > (told[about]?.seq ?? 0)) told[about] = { seq, news, title: message().title };
  }
  if (members.length === 1 && latest.length === 0 && !areRepeats) return { lead, others: [] };

  const { format, time_zone, target_key } = lead.target;
  // The events' numbers are this installation's own, so the time of the first keeps its ids apart from another's.
  const id = `summary_${hash("sha256", `${target_key} ${oldestFirst[0]?.times[0]} ${members}`).slice(0, 32)}`;
  const entries = oldestFirst.map(({ message, members, mixed, times }) => ({
    message: message(),
    count: members.length,
    mixed,
    times,
  }));
  const summary = summarize(entries, { id, areRepeats, latest, time_zone, limit: FORMATS[format].limit?.most });
  return { lead, others: members.slice(0, -1), summary };
}

/** The title of the newest news of each concern of which these also tell the opposite. It may have been sent before. */
function latestStates(oldestFirst: Group[], told: Memory["told"]): string[] {
  const newest = new Map(oldestFirst.filter(({ news }) => news).map((group) => [group.about, group]));
  return [...newest].flatMap(([about, group]) => {
    const sent = told[about];
    const latest =
      sent && sent.seq > group.last.delivery.event_seq ? sent : { news: group.news, title: group.message().title };
    return oldestFirst.some((one) => one.about === about && one.news && one.news !== latest.news) ? [latest.title] : [];
  });
}
