import { fromJson } from "../body";
import type { SenderEvent, SourceKind } from "../kind";
import { joined, table, text } from "../values";

/** By a heartbeat's `status`. */
const STATES: (SenderEvent & { says: string })[] = [
  { type: "down", says: "is down", level: "problem" },
  { type: "up", says: "is up", level: "good", ends: "problem" },
  { type: "pending", says: "is not answering yet", level: "info" },
  { type: "maintenance", says: "is under maintenance", level: "info" },
];

/** A monitor keeps the URL and the host of every type that it once had, so its type says which one counts. */
const WITH_URL = ["http", "keyword", "json-query", "real-browser", "websocket-upgrade"];
const WITH_HOST = ["port", "ping", "tailscale-ping", "dns", "steam", "gamedig", "mqtt", "radius", "smtp", "snmp"];

export const uptimeKuma: SourceKind = {
  label: "Uptime Kuma",
  describes: { type: "`up`, `down`, `pending`, `maintenance`, `expiring`, `test`" },
  setup: {
    "Uptime Kuma": [
      { text: "In Settings, Notifications, set up a Webhook with this Post URL.", paste: "{address}" },
      { text: "Leave the request body at application/json, press Test, and switch it on for your monitors." },
    ],
  },
  read(_request, body) {
    // As multipart, it has its JSON in the field `data`.
    const { fields, data } = fromJson(text(body.fields.data) ?? "") ?? body;
    const message = text(fields.msg);
    const [heartbeat, monitor] = [table(fields.heartbeat), table(fields.monitor)];
    const state = typeof heartbeat.status === "number" && STATES[heartbeat.status];
    if (state) {
      const { says, ...rest } = state;
      const type = text(monitor.type) ?? "http";
      const url = WITH_URL.includes(type) ? text(monitor.url)?.replace(/^https?:\/\/$/, "") : undefined;
      const host = WITH_HOST.includes(type) && text(monitor.hostname);
      const place = url || (host && joined([host, !type.endsWith("ping") && text(monitor.port)], ":"));
      const title = `${text(monitor.name) ?? "A monitor"} ${says}`;
      const about = text(monitor.id) ?? text(heartbeat.monitorID) ?? text(monitor.name);
      return [{ ...rest, data, title, message: joined([text(heartbeat.msg) ?? message, place]), link: url, about }];
    }
    if (!message || fields.heartbeat) return [];
    // Its warning of a certificate that runs out has no heartbeat either.
    return [
      /expire/i.test(message) ? { type: "expiring", data, message, level: "problem" } : { type: "test", data, message },
    ];
  },
};
