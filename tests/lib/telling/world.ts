import { lanesOf } from "@/lib/config/lanes";
import { messageFor } from "@/lib/payload/messages/message";
import { Ledger } from "@/lib/problems/change";
import { newsOf } from "@/lib/problems/news";
import { saidBy } from "@/lib/telling/item";
import { planRound } from "@/lib/telling/round";
import { configurationOf } from "@/tests/support/levels";

export const MINUTE = 60_000;

/**
 * A phone's lane, with tables in memory and a clock that the test moves. The rules are the product's. `service(message)`
 * answers each attempt: `ok`, `refused`, `unanswered`, or `crash` for one that arrives and is never settled.
 */
export function tellingWorld(fields = {}) {
  const world = { now: Date.UTC(2026, 0, 5, 12), mutes: [], messages: [], ended: [], waiting: [], service: () => "ok" };
  const [problems, tellings, budgets, saids] = [new Map(), new Map(), new Map(), new Map()];
  let [routing, target, seq, lastId, wakeAt] = [undefined, undefined, 0, 0, 0];

  function edit(more) {
    const phone = {
      name: "phone",
      url: "http://127.0.0.1:9/topic",
      format: "ntfy",
      time_zone: "UTC",
      ...fields,
      ...more,
    };
    const configuration = configurationOf({ global: { targets: [phone] } });
    routing = { configuration, lanesById: new Map() };
    target = lanesOf(configuration).get("global|phone").target;
    wakeAt = 0;
  }
  edit();

  function queue(event_seq, more = {}) {
    const said = saids.get(event_seq);
    const times = { due_at: world.now, created_at: world.now, aged_from: world.now };
    world.waiting.push({ said, delivery: { event_seq, slot: ++lastId, replays: 0, held: null, ...times, ...more } });
    wakeAt = 0;
  }

  /** The events of one request. */
  function post(...given) {
    world.now += 1;
    const ledger = new Ledger([...problems.values()], world.now);
    const noted = given.map(({ type = "kuma.state", alert, ...words }) => {
      const event = {
        ...{ type, event_id: `e${++seq}`, occurred_at: new Date(world.now).toISOString(), scope: "{}", data: "{}" },
        ...{ source: JSON.stringify({ alert }), subject: { pair: null, account: null }, ...words },
      };
      const news = newsOf(event, routing.configuration);
      if (news) ledger.note({ seq, event, news, account: null, people: [1] });
      return { seq, event };
    });
    for (const problem of ledger.changed()) problems.set(problem.key, { ...problem, id: problem.id ?? ++lastId });
    const linksOf = new Map(noted.map((one) => [one.seq, []]));
    for (const { event_seq, problem, role } of ledger.links) linksOf.get(event_seq).push({ key: problem.key, role });
    for (const one of noted) {
      const said = saidBy(one.event, linksOf.get(one.seq), target, { ...routing, pathKey: Buffer.alloc(32) });
      saids.set(one.seq, { ...said, event: one.event });
      queue(one.seq);
    }
  }

  function remind() {
    for (const { topic, open, event_seq } of tellings.values()) {
      const problem = problems.get(topic);
      const waits = world.waiting.some(({ delivery }) => delivery.event_seq === event_seq);
      if (open && !problem.closed_at && !problem.acknowledged_at && !waits) queue(event_seq, { reminder: true });
    }
  }

  function settle(verdicts) {
    const bySlot = new Map(verdicts.map((verdict) => [verdict.slot, verdict]));
    world.waiting = world.waiting.filter(({ delivery }) => {
      const { state, held = delivery.held, due_at, error_code } = bySlot.get(delivery.slot) ?? {};
      if (due_at) Object.assign(delivery, { held, due_at, retrying: state === "retrying" });
      else if (state) world.ended.push(error_code ?? state);
      return !state || due_at;
    });
  }

  /** Rounds, until the lane has nothing to do at this moment. */
  function work() {
    for (let rounds = 0; world.now >= wakeAt; rounds++) {
      if (rounds > 5000) throw new Error("The lane does not come to rest.");
      const waiters = world.waiting
        .map((one) => ({ ...one, target }))
        .sort((a, b) => a.delivery.event_seq - b.delivery.event_seq);
      const { now, mutes } = world;
      const situation = { now, routing, problems, tellings, budgets: [...budgets.values()], siblings: new Map() };
      const {
        messages: [message],
        verdicts,
        next_due_at,
      } = planRound(
        waiters,
        { ...situation, resting: false, mutes: mutes.filter(({ until }) => until > now) },
        { may: { urgent: 1, priority: 0, ordinary: 1 }, isBusy: () => false },
      );
      settle(verdicts);
      if (message) attempt(message);
      else if (verdicts.length === 0) wakeAt = next_due_at ?? Infinity;
    }
  }

  function attempt({ waiters, framing, unsure, tellings: told, budgets: spent }) {
    for (const one of unsure) tellings.set(one.topic, { ...one, unsure: true });
    const { event } = waiters[0].said;
    const message = { ...messageFor({ ...event, framing }), id: framing.summary?.id ?? event.event_id, at: world.now };
    const answer = world.service(message);
    if (answer !== "refused") world.messages.push(message);
    if (answer === "crash") return;
    const end = answer === "ok" ? { state: "delivered" } : { state: "retrying", due_at: world.now + 5000 };
    settle(waiters.map(({ delivery: { slot } }) => ({ slot, ...end })));
    if (answer !== "ok") return;
    for (const telling of told) tellings.set(telling.topic, telling);
    for (const budget of spent) budgets.set(budget.sender, budget);
  }

  /** Lets time go by. The lane wakes when it has asked to. */
  function pass(ms) {
    const end = world.now + ms;
    for (work(); world.now < end; work()) world.now = Math.min(end, Math.max(wakeAt, world.now + 1));
  }

  const rowOf = (name) => [...problems.values()].find(({ title }) => title.startsWith(`${name} `));
  return Object.assign(world, {
    edit,
    post,
    pass,
    remind,
    rowOf,
    titles: () => world.messages.map(({ title }) => title),
  });
}

export const down = (name, level = "problem") => ({
  alert: name,
  title: `${name} is down`,
  message: `${name} broke.`,
  level,
});
export const up = (name) => ({ alert: name, title: `${name} is up`, level: "good" });
