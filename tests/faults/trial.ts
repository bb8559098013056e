import assert from "node:assert/strict";
import { waitFor } from "../support/processes";
import { FAULTS } from "./faults";
import { ALL_LANES as LANES, takes } from "./rig";

/**
 * Results are written every 40 ms, so a crash repeats the events of about that long.
 * This leaves room for a busy machine, and fails a worker that sits on its results for half a second.
 */
const MOST_SECONDS_REPEATED = 1 / 3;

/** A storm's summaries come ever more rarely, up to an hour apart. What is held for one is not late, unless it is held longer. */
const NOT_HELD = `held is null or state <> 'pending'
  or due_at not between now() and now() + case held when 'mute' then interval '1 day' else interval '1 hour' end`;

/**
 * Strikes a loaded rig with one fault, and checks the promise against the ledger. Gives the seconds from the
 * fault's end until every lane had caught up, and the most repeats that a lane sent.
 */
export async function trial(rig, name, options) {
  const { ledger } = rig;
  ledger.startLoad();
  await caughtUp(ledger);
  const repeatsBefore = repeatsByLane(ledger);

  await FAULTS[name].strike(rig, options);
  const endedAt = Date.now();
  await waitFor(async () => {
    await rig.startAll();
    return caughtUp(ledger, 2000);
  }, `sending to resume after ${name}`);
  const seconds = (Date.now() - endedAt) / 1000;

  await ledger.stopLoad();
  await waitFor(
    async () => (await rig.sql(`select from tierhook.waiting_deliveries where ${NOT_HELD} limit 1`)).length === 0,
    "the backlog",
  );
  await audit(rig);
  const repeats = Object.entries(repeatsByLane(ledger)).map(([lane, count]) => {
    const bound = FAULTS[name].repeats ? ledger.perSecond * MOST_SECONDS_REPEATED : 0;
    assert.ok(count - repeatsBefore[lane] <= bound, `${lane} repeated ${count - repeatsBefore[lane]} after ${name}`);
    return count - repeatsBefore[lane];
  });
  return { seconds, repeats: Math.max(...repeats) };
}

/** Waits until some events that are accepted from now on have arrived in every lane. */
async function caughtUp(ledger, timeoutMs?) {
  ledger.mark ??= ledger.accepted.size + 20;
  const forAll = (id) => Object.keys(LANES).every((lane) => takes(lane, id));
  const id = await waitFor(
    () => [...ledger.accepted].slice(ledger.mark).find(forAll),
    "events to be accepted",
    timeoutMs,
  );
  const arrived = (lane) => ledger.arrivals.get(lane)?.findLast((arrival) => arrival.id === id);
  await waitFor(() => Object.keys(LANES).every(arrived), "every lane to send", timeoutMs);
  ledger.mark = undefined;
  return true;
}

function repeatsByLane({ arrivals }) {
  return Object.fromEntries(
    Object.keys(LANES).map((lane) => {
      const ids = (arrivals.get(lane) ?? []).map(({ id }) => id);
      return [lane, ids.length - new Set(ids).size];
    }),
  );
}

async function audit({ ledger, install, sql }) {
  assert.deepEqual(
    Object.keys(ledger.statuses).filter((status) => !["202", "503"].includes(status)),
    [],
  );
  const { items } = await install.ok("GET", "/api/targets");
  const lanes = items.filter(({ name }) => name in LANES);
  assert.equal(lanes.length, Object.keys(LANES).length);

  await auditCollapsing(ledger, sql);
  await auditPeople(ledger, sql);

  for (const { id, name, backlog } of lanes) {
    const rows = await sql(
      `select event_id, state, finished_at from tierhook.finished_deliveries join tierhook.events on seq = event_seq
       where lane_id = $1 order by seq`,
      [id],
    );
    const arrivals = ledger.arrivals.get(name);
    const arrived = new Set(arrivals.map((arrival) => arrival.id));
    assert.deepEqual(
      [...ledger.accepted].filter((eventId) => takes(name, eventId) && !arrived.has(eventId)),
      [],
      `missing in ${name}`,
    );

    const { pending, retrying, dead_letter, delivered } = backlog;
    assert.deepEqual([pending, retrying, dead_letter, delivered], [0, 0, 0, rows.length], `the backlog of ${name}`);
    assert.equal(arrived.size, rows.length, `every arrival in ${name} is on record`);
    if (LANES[name].ordered)
      assert.deepEqual(
        [...arrived],
        rows.map((row) => row.event_id),
        "the order",
      );

    // A worker that froze may have been about to send. Nothing else is sent once it is on record.
    const finishedAt = new Map(rows.map((row) => [row.event_id, row.finished_at.getTime()]));
    const late = arrivals.slice(ledger.audited?.[name] ?? 0).filter(({ id, at }) => at > finishedAt.get(id) + 1);
    assert.ok(late.length <= LANES[name].concurrency + 1, `${name} sent ${late.length} that were settled`);
    ledger.audited = { ...ledger.audited, [name]: arrivals.length };
  }
}

/** Each event from the source has been told of, or is held for the next summary. */
async function auditCollapsing(ledger, sql) {
  const [{ events, delivered, held }] = await sql(
    `select count(*)::int as events, count(*) filter (where finished.state = 'delivered')::int as delivered,
            count(waiting.held)::int as held
     from tierhook.events left join tierhook.finished_deliveries finished on finished.event_seq = seq
       left join tierhook.waiting_deliveries waiting on waiting.event_seq = seq
     where type = 'nas.disk'`,
  );
  assert.ok(events >= ledger.heard, `the source accepted ${ledger.heard}, and ${events} are stored`);
  assert.equal(delivered + held, events, "every event from the source is delivered or held");
  assert.ok(delivered > 0, `none of ${events} events from the source was delivered`);
  assert.ok(ledger.arrivals.has("phone"), `only ${[...ledger.arrivals.keys()]} got messages`);
}

/** People come to know how the monitors stand, hear nothing of the muted one, and each reminder is queued once. */
async function auditPeople({ told }, sql) {
  const believesDown = (messages, name) => {
    const { title, message } = messages.findLast((one) => `${one.title}${one.message}`.includes(`${name} is`)) ?? {};
    return /^(Open|Over):/.test(message)
      ? message.split("Over:")[0].includes(`${name} is`)
      : !!title?.endsWith("is down");
  };
  const [router] = await sql("select from tierhook.problems where title = 'router is down' and closed_at is null");
  for (const [person, messages] of Object.entries(told)) {
    const knows = () => believesDown(messages, "raid") && believesDown(messages, "router") === !!router;
    await waitFor(knows, `${person} to know that the router is ${router ? "down" : "up"}`, 20_000);
    assert.ok(!JSON.stringify(messages).includes("muted is"), `${person} heard of the muted monitor`);
  }
  const counts = `
    select sum(reminders)::int as reminders, max(deliveries) as deliveries
    from tierhook.tellings join tierhook.events on seq = event_seq where title = 'raid is down'`;
  // A rig's first fault can be over before its first reminder is due.
  const reminded = async () => (await sql(counts)).find(({ reminders }) => reminders > 0);
  const { reminders, deliveries } = await waitFor(reminded, "the pager to be reminded", 20_000);
  assert.equal(deliveries, 2 + reminders, "each reminder is one delivery");
}

/** Numbers from 0 to 1 that a seed repeats. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
