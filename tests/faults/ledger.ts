import { setTimeout as sleep } from "node:timers/promises";
import { listenReceiver } from "../support/receiver";
import { startWireServers } from "./wire-servers";

/** How a receiver can fail. */
export const MISBEHAVIOURS = {
  hangs: () => {},
  /** The status line comes a byte at a time, and never ends. */
  trickles: ({ socket }) => every(socket, 100, () => socket.write("H")),
  /** A 200, and then a body without end. It counts as delivered. */
  "answers without end": (response) => {
    response.writeHead(200);
    every(response.socket, 5, () => response.write(Buffer.alloc(32 * 1024)));
    return "acknowledged";
  },
};

function every(socket, ms, write) {
  const timer = setInterval(write, ms);
  socket.once("close", () => clearInterval(timer));
}

/** Both ends of the promise: it posts events and notes each 202, and it receives them and notes each arrival. */
export async function startLedger(client, perSecond) {
  const ledger = {
    /** The most events that it posts. */
    perSecond,
    accepted: new Set(),
    /** How many requests the source has accepted, and where it listens. */
    heard: 0,
    sourcePath: "",
    /** How often ingest answered with each status. */
    statuses: {},
    /** By lane: the ids that were acknowledged, in order, with when they came. */
    arrivals: new Map(),
    /** The lanes whose receiver fails, and how. */
    misbehaving: new Map(),
    misbehaved: 0,
    /** Where the monitors report, and by topic the messages that people got about them. */
    monitorPath: "",
    told: { pager: [], backup: [] },
  };

  function arrive(lane, arrival) {
    if (!ledger.arrivals.has(lane)) ledger.arrivals.set(lane, []);
    ledger.arrivals.get(lane).push(arrival);
  }
  const wires = await startWireServers(arrive);
  const receiver = await listenReceiver((request, response) => {
    const { path, id, at } = request;
    receiver.requests.length = 0;
    // The ntfy format posts to the root, and names its topic in the body.
    const lane = path.slice(1) || "phone";
    if (lane === "phone" && ledger.told[request.json.topic]?.push(request.json)) return 200;
    const misbehave = ledger.misbehaving.get(lane);
    if (misbehave) ledger.misbehaved++;
    if (misbehave && misbehave(response) !== "acknowledged") return undefined;
    arrive(lane, { id, at });
    return misbehave ? undefined : 200;
  });

  let producers = [];
  let producing = false;
  let next = 0;
  async function produce(size) {
    while (producing) {
      const events = Array.from({ length: size }, () => `e${next++}`).map((id) => ({
        event: id.endsWith("0") ? "file.moved" : "file.uploaded",
        event_id: id,
        title: id,
      }));
      const answer = await client.call("POST", "/api/events", events).catch(() => null);
      if (answer) ledger.statuses[answer.status] = (ledger.statuses[answer.status] ?? 0) + 1;
      if (answer?.status === 202) for (const id of answer.body.event_ids) ledger.accepted.add(id);
      // The three producers post six events between them.
      await sleep(6000 / perSecond);
    }
  }

  async function produceAtSource() {
    while (producing) {
      const request = { method: "POST", body: "the disk is warm", headers: { "idempotency-key": `s${next++}` } };
      const answer = await fetch(`${client.url}${ledger.sourcePath}?event=disk`, request).catch(() => null);
      await answer?.body?.cancel();
      if (answer?.ok) ledger.heard++;
      else if (answer) ledger.statuses[answer.status] = (ledger.statuses[answer.status] ?? 0) + 1;
      await sleep(100);
    }
  }

  /** Two monitors that go down and up, of which one is muted. */
  async function flap() {
    for (let n = 0; producing; n++) {
      const [alert, state] = [n % 2 ? "muted" : "router", n % 4 < 2 ? "down" : "up"];
      const query = new URLSearchParams({
        alert,
        title: `${alert} is ${state}`,
        level: state === "up" ? "ok" : "error",
      });
      const answer = await fetch(`${client.url}${ledger.monitorPath}?${query}`, { method: "POST" }).catch(() => null);
      await answer?.body?.cancel();
      await sleep(700);
    }
  }

  return Object.assign(ledger, {
    url: receiver.url,
    wires,
    startLoad() {
      if (producing) return;
      producing = true;
      producers = [...[1, 1, 4].map(produce), produceAtSource(), flap()];
    },
    async stopLoad() {
      producing = false;
      await Promise.all(producers);
    },
    close: () => Promise.all([receiver.close(), wires.close()]),
  });
}
