import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { type IConnackPacket, MqttClient } from "mqtt";
// @ts-expect-error The package has no types for this file.
import packetConstants from "mqtt-packet/constants.js";
import { MAX_TIMER_MS } from "../deadline";
import { dial, type Network, type Route } from "../dial";
import { classifyError, OutboundError } from "../error-codes";
import type { Login } from "../login";
import { ABOUT_A_MESSAGE, BrokerRefusal, REASONS } from "./reasons";

/** The most that a PUBLISH packet adds to its topic and payload. */
const FRAMING_BYTES = 10;

// Mosquitto answers a message past its `message_size_limit` with a reason that the standard does not list for a PUBACK.
// The parser would take that for broken MQTT and drop the connection, with every other message on it.
Object.assign(packetConstants.MQTT5_PUBACK_PUBREC_CODES, { [REASONS.tooLarge]: "Packet too large" });

/** One connection to a broker. It never reconnects or resends: once it has ended, all that waits on it fails. */
export class BrokerConnection {
  private readonly ended = new AbortController();
  private readonly waiting = new Set<(error: unknown) => void>();
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly ready: Promise<MqttClient>;
  private client?: MqttClient;
  private limits: IConnackPacket["properties"];

  constructor(
    network: Network,
    route: Route,
    login: Login | undefined,
    private readonly onEnd: () => void,
  ) {
    const connect = async (version: 4 | 5) => this.logIn(await dial(network, route), version, login);
    // Version 5 first, since only there does a broker say that it refused a message. An older one declines or hangs up.
    this.ready = connect(5).catch((error) => {
      const declined =
        error instanceof BrokerRefusal ? error.isAboutVersion : classifyError(error) === "connection_reset";
      return declined && !this.ended.signal.aborted ? connect(4) : Promise.reject(error);
    });
    this.ready.catch((error) => this.end(error));
  }

  get isIdle(): boolean {
    return this.waiting.size === 0;
  }

  /** Resolves once the broker has acknowledged the message. */
  publish(topic: string, payload: Buffer, retain: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      this.publishInTurn(topic, payload, retain)
        .finally(() => this.waiting.delete(reject))
        .then(resolve, reject);
    });
  }

  end(reason: unknown = new OutboundError("interrupted")): void {
    if (this.ended.signal.aborted) return;
    this.ended.abort(reason);
    this.onEnd();
    for (const reject of this.waiting) reject(reason);
    // A broker logs an error when a client leaves without a word.
    if (this.isIdle && this.client?.connected) this.client.stream.write(Buffer.from([0xe0, 0]));
    this.client?.end(true);
  }

  private async publishInTurn(topic: string, payload: Buffer, retain: boolean): Promise<void> {
    const client = await this.ready;
    const { maximumQoS, retainAvailable, maximumPacketSize = Infinity, receiveMaximum = Infinity } = this.limits ?? {};
    if (maximumQoS === 0) throw new BrokerRefusal(REASONS.noQos);
    if (retain && retainAvailable === false) throw new BrokerRefusal(REASONS.noRetain);
    const size = Buffer.byteLength(topic) + payload.length + FRAMING_BYTES;
    if (size > maximumPacketSize) throw new BrokerRefusal(REASONS.tooLarge);
    while (this.inFlight.size >= receiveMaximum) await Promise.race(this.inFlight);
    this.ended.signal.throwIfAborted();

    const acknowledged = client.publishAsync(topic, payload, { qos: 1, retain });
    const over: Promise<unknown> = acknowledged.catch(() => {}).then(() => this.inFlight.delete(over));
    this.inFlight.add(over);
    await acknowledged.catch(({ code }) => {
      throw typeof code === "number" ? new BrokerRefusal(code) : new OutboundError("connection_reset");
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
      let fail: (error: unknown) => void = (error) => {
        reject(error);
        client.end(true);
      };
      socket.on("error", (error) => fail(error));
      client.on("close", () => fail(new OutboundError("connection_reset")));
      client.on("error", (error) => fail(causeOf(error)));
      client.on("disconnect", ({ reasonCode = 0 }) => {
        // A broker may refuse a message by hanging up with the reason. With several on their way, nobody knows which.
        if (this.inFlight.size === 1 && this.waiting.size === 1 && ABOUT_A_MESSAGE.includes(reasonCode)) {
          this.end(new BrokerRefusal(reasonCode));
        }
      });
      client.once("connect", ({ properties }) => {
        this.limits = properties;
        fail = (error) => this.end(error instanceof BrokerRefusal ? new OutboundError("connection_reset") : error);
        resolve(client);
      });
    });
  }
}

/** The library's errors have a socket's code, a reason code, or none. */
function causeOf(error: Error & { code?: unknown }): Error {
  if (typeof error.code === "string") return error;
  const isRefusal = typeof error.code === "number" && error.code !== REASONS.malformed;
  return isRefusal ? new BrokerRefusal(error.code as number, "login") : new OutboundError("mqtt_not_spoken");
}
