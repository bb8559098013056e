import { type OutboundCode, OutboundError } from "../error-codes";

/** Reason codes of MQTT 5, that also stand for what the client finds itself. */
export const REASONS = { malformed: 129, tooLarge: 149, noRetain: 154, noQos: 155 };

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
export const ABOUT_A_MESSAGE = [NOT_AUTHORIZED, 144, REASONS.tooLarge, 153, REASONS.noRetain, REASONS.noQos];
export const WRONG_VERSION = [1, 132];

/** A broker's no, to a login or to a message. */
export function refusal(reason: number, to: "login" | "message" = "message"): OutboundError {
  const denied = to === "login" ? "mqtt_login_refused" : "mqtt_topic_denied";
  const meaning = MEANINGS.find(([, reasons]) => reasons.includes(reason))?.[0] ?? "mqtt_refused";
  return new OutboundError(reason === NOT_AUTHORIZED ? denied : meaning, reason);
}
