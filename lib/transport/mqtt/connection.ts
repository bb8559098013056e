import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { type IConnackPacket, MqttClient } from "mqtt";
// @ts-expect-error The package has no types for this file.
import packetConstants from "mqtt-packet/constants.js";
import type { EffectiveTarget } from "@/lib/config/fields";
import { MAX_TIMER_MS, startDeadline } from "../deadline";
import { dial, type Route } from "../dial";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import type { Login } from "../login";
import type { OpenConnection, Session } from "../transport";

/** The most that a PUBLISH packet adds to its topic and payload. */
const FRAMING_BYTES = 10;
/** So that the connection of a target that was changed or removed does not stay for good. */
const MAX_IDLE_MS = 600_000;

/** Reason codes of MQTT 5, that also stand for what the client finds itself. */
const REASONS = { malformed: 129, tooLarge: 149, noRetain: 154, noQos: 155 };

/** Those below 128 are from MQTT 3.1.1. */
const MEANINGS: [OutboundCode, number[]][] = [
  ["mqtt_unavailable", [3, 128, 131, 136, 137, 145, 151, 156, 159]],
  ["mqtt_login_refused", [4, 5, 134, 138, 140]],
  ["mqtt_topic_invalid", [144]],
  ["mqtt_too_large", [REASONS.tooLarge]],
  ["mqtt_payload_refused", [153]],
  ["mqtt_retain_refused", [REASONS.noRetain]],
  ["mqtt_qos_refused", [REASONS.noQos]],
];
const NOT_AUTHORIZED = 135;
const ABOUT_A_MESSAGE = [NOT_AUTHORIZED, 144, REASONS.tooLarge, 153, REASONS.noRetain, REASONS.noQos];
const WRONG_VERSION = [1, 132];

// Mosquitto answers a message past its `message_size_limit` with a reason that the standard does not list for a PUBACK.
// The parser would take that for broken MQTT and drop the connection, with every other message on it.
Object.assign(packetConstants.MQTT5_PUBACK_PUBREC_CODES, { [REASONS.tooLarge]: "Packet too large" });

/** One connection to a broker. It never reconnects or resends: once it has ended, all that waits on it fails. */
export class BrokerConnection implements OpenConnection {
  /** It is given no further message, and ends after those that it has. */
  isRetired = false;
  private readonly idleTimer = setTimeout(() => this.retire(), MAX_IDLE_MS).unref();
  private readonly ended = new AbortController();
  private readonly waiting = new Set<(error: unknown) => void>();
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly ready: Promise<MqttClient>;
  private client?: MqttClient;
  private limits: IConnackPacket["properties"];

  constructor(
    private readonly session: Session,
    readonly route: Route,
    login: Login | undefined,
  ) {
    session.connections.add(this);
    const connect = async (version: 4 | 5) => this.logIn(await dial(session, route), version, login);
    // Version 5 first, since only there does a broker say that it refused a message. An older one declines or hangs up.
    this.ready = connect(5).catch((error) => {
      const declined = WRONG_VERSION.includes(error.status) || classifyError(error) === "connection_reset";
      return declined && !this.ended.signal.aborted ? connect(4) : Promise.reject(error);
    });
    this.ready.catch((error) => this.end(error));
  }

  /** Resolves once the broker has acknowledged the message. */
  publish(topic: string, payload: Buffer, { retain, timeout_seconds }: EffectiveTarget): Promise<void> {
    this.idleTimer.refresh();
    // A connection that has stopped answering is of no use to the next message either.
    const timer = startDeadline(timeout_seconds * 1000, () => this.end(new OutboundError("timeout")));
    return new Promise<void>((resolve, reject) => {
      this.waiting.add(reject);
      this.publishWithinLimits(topic, payload, retain)
        .finally(() => this.waiting.delete(reject))
        .then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      if (this.isRetired) this.retire();
    });
  }

  retire(): void {
    this.isRetired = true;
    if (this.waiting.size === 0) this.end();
  }

  end(reason: unknown = new OutboundError("interrupted")): void {
    if (this.ended.signal.aborted) return;
    this.ended.abort(reason);
    clearTimeout(this.idleTimer);
    this.isRetired = true;
    this.session.connections.delete(this);
    for (const reject of this.waiting) reject(reason);
    // A broker logs an error when a client leaves without a word.
    if (this.waiting.size === 0 && this.client?.connected) this.client.stream.write(Buffer.from([0xe0, 0]));
    this.client?.end(true);
  }

  private async publishWithinLimits(topic: string, payload: Buffer, retain: boolean): Promise<void> {
    const client = await this.ready;
    const { maximumQoS, retainAvailable, maximumPacketSize = Infinity, receiveMaximum = Infinity } = this.limits ?? {};
    if (maximumQoS === 0) throw refusal(REASONS.noQos);
    if (retain && retainAvailable === false) throw refusal(REASONS.noRetain);
    const size = Buffer.byteLength(topic) + payload.length + FRAMING_BYTES;
    if (size > maximumPacketSize) throw refusal(REASONS.tooLarge);
    while (this.inFlight.size >= receiveMaximum) await Promise.race(this.inFlight);
    this.ended.signal.throwIfAborted();

    const acknowledged = client.publishAsync(topic, payload, { qos: 1, retain });
    const over: Promise<unknown> = acknowledged.catch(() => {}).then(() => this.inFlight.delete(over));
    this.inFlight.add(over);
    await acknowledged.catch(({ code }) => {
      throw typeof code === "number" ? refusal(code) : new OutboundError("connection_reset");
    });
  }

  private logIn(socket: Socket, protocolVersion: 4 | 5, login?: Login): Promise<MqttClient> {
    if (this.ended.signal.aborted) socket.destroy();
    this.ended.signal.throwIfAborted();
    const client = new MqttClient(() => socket, {
      protocolVersion,
      // Every broker takes up to 23 letters and digits. A second client with the same id would throw the first out.
      clientId: `tierhook${randomBytes(7).toString("hex")}`,
      username: login?.username,
      password: login?.password || undefined,
      reconnectPeriod: 0,
      // The target's time-out is the only one.
      connectTimeout: MAX_TIMER_MS,
      writeCache: false,
      // With DEBUG set, it would print the password.
      log: () => {},
    });
    this.client = client;
    return new Promise((resolve, reject) => {
      let fail = (error: Error & { status?: number }): void => {
        reject(error);
        client.end(true);
      };
      socket.on("error", (error) => fail(error));
      client.on("close", () => fail(new OutboundError("connection_reset")));
      client.on("error", (error) => fail(causeOf(error)));
      client.on("disconnect", ({ reasonCode = 0 }) => {
        // A broker may refuse a message by hanging up with the reason. With several on their way, nobody knows which.
        if (this.inFlight.size === 1 && this.waiting.size === 1 && ABOUT_A_MESSAGE.includes(reasonCode)) {
          this.end(refusal(reasonCode));
        }
      });
      client.once("connect", ({ properties }) => {
        this.limits = properties;
        fail = (error) => this.end(error.status === undefined ? error : new OutboundError("connection_reset"));
        resolve(client);
      });
    });
  }
}

/** A broker's no, to a login or to a message. */
function refusal(reason: number, to: "login" | "message" = "message"): OutboundError {
  const denied = to === "login" ? "mqtt_login_refused" : "mqtt_topic_denied";
  const meaning = MEANINGS.find(([, reasons]) => reasons.includes(reason))?.[0] ?? "mqtt_refused";
  return new OutboundError(reason === NOT_AUTHORIZED ? denied : meaning, reason);
}

/** The library's errors have a socket's code, a reason code, or none. */
function causeOf(error: Error & { code?: unknown }): Error {
  if (typeof error.code === "string") return error;
  const isRefusal = typeof error.code === "number" && error.code !== REASONS.malformed;
  return isRefusal ? refusal(error.code as number, "login") : new OutboundError("mqtt_not_spoken");
}
