import querystring from "node:querystring";
import { startDeadline } from "../deadline";
import type { Network } from "../dial";
import { OutboundError } from "../error-codes";
import { serverOf } from "../login";
import { refused } from "../refusals";
import type { Session } from "../transport";
import type { BrokerConnection } from "./connection";
import { BrokerRefusal } from "./reasons";

/** So that the connection of a target that was changed or removed does not stay for good. */
const MAX_IDLE_MS = 600_000;

interface Kept {
  origin: string;
  connection: BrokerConnection;
  idleTimer: NodeJS.Timeout;
}

/** A connection for each target, since a broker hangs up on a client for one message that it dislikes. */
export function open(network: Network): Session {
  const kept = new Map<string, Kept>();
  const retired = new Set<BrokerConnection>();
  let closed = false;

  function retire(key: string, { connection }: Kept): void {
    kept.delete(key);
    retired.add(connection);
    if (connection.isIdle) connection.end();
  }

  return {
    async send(target, request, { access }) {
      const { route, login } = serverOf(target, request.url, access);
      const topic = topicOf(route.destination.path);
      if (!topic) return refused("mqtt_topic_invalid", { transient: false }, target);
      const { BrokerConnection } = await import("./connection");
      if (closed) throw new OutboundError("interrupted");

      const key = JSON.stringify([target.target_key, route.key, login]);
      const entry: Kept = kept.get(key) ?? {
        origin: route.destination.origin,
        idleTimer: setTimeout(() => kept.get(key) === entry && retire(key, entry), MAX_IDLE_MS).unref(),
        connection: new BrokerConnection(network, route, login, () => {
          clearTimeout(entry.idleTimer);
          retired.delete(entry.connection);
          if (kept.get(key) === entry) kept.delete(key);
        }),
      };
      kept.set(key, entry);
      const { connection, idleTimer } = entry;
      idleTimer.refresh();
      // A connection that has stopped answering is of no use to the next message either.
      const timer = startDeadline(target.timeout_seconds * 1000, () => connection.end(new OutboundError("timeout")));
      try {
        await connection.publish(topic, Buffer.from(request.body), target.retain);
        return { delivered: true };
      } catch (error) {
        if (!(error instanceof BrokerRefusal)) throw error;
        return refused(error.code, { status: error.reason, transient: error.code === "mqtt_unavailable" }, target);
      } finally {
        clearTimeout(timer);
        if (retired.has(connection) && connection.isIdle) connection.end();
      }
    },
    closeIdle(origin) {
      for (const [key, entry] of kept) if (!origin || entry.origin === origin) retire(key, entry);
    },
    close() {
      closed = true;
      for (const { connection } of kept.values()) connection.end();
      for (const connection of retired) connection.end();
    },
  };
}

const MOST_BYTES = 65_535;
/** Wildcards, and what makes a broker hang up. */
const FORBIDDEN = /[+#\p{Cc}\p{Noncharacter_Code_Point}]/u;

/** The topic that a URL's path names, if one can publish to it. */
export function topicOf(path: string): string | undefined {
  const topic = querystring.unescape(path.slice(1));
  return topic && !FORBIDDEN.test(topic) && Buffer.byteLength(topic) <= MOST_BYTES ? topic : undefined;
}
