import { fromJson } from "../body";
import type { Kind, Reading } from "../kind";
import { joined, table, text } from "../values";

/** By a heartbeat's `status`. */
const STATES: (Reading & { says: string })[] = [
  { type: "down", says: "is down", level: "problem" },
  { type: "up", says: "is up", level: "good", ends: "problem" },
  { type: "pending", says: "is not answering yet", level: "info" },
  { type: "maintenance", says: "is under maintenance", level: "info" },
];

export const uptimeKuma: Kind = {
  label: "Uptime Kuma",
  describes: { type: "`up`, `down`, `pending`, `maintenance`, `expiring`, `test`" },
  setup: [
    {
      sender: "Uptime Kuma",
      steps: [
        { text: "In Settings, Notifications, set up a Webhook with this Post URL.", paste: "{address}" },
        { text: "Leave the request body at application/json, press Test, and switch it on for your monitors." },
      ],
    },
  ],
  read(_request, body) {
    // As multipart, it has its JSON in the field `data`.
    const { fields, data } = fromJson(text(body.fields.data) ?? "") ?? body;
    const message = text(fields.msg);
    const [heartbeat, monitor] = [table(fields.heartbeat), table(fields.monitor)];
    const state = typeof heartbeat.status === "number" && STATES[heartbeat.status];
    if (state) {
      const { says, ...rest } = state;
      const url = text(monitor.url)?.replace(/^https?:\/\/$/, "");
      const title = `${text(monitor.name) ?? "A monitor"} ${says}`;
      const about = text(monitor.id) ?? text(heartbeat.monitorID) ?? text(monitor.name);
      return [{ ...rest, data, title, message: joined([text(heartbeat.msg) ?? message, url]), link: url, about }];
    }
    if (!message || fields.heartbeat) return [];
    // Its warning of a certificate that runs out has no heartbeat either.
    return [
      /expire/i.test(message) ? { type: "expiring", data, message, level: "problem" } : { type: "test", data, message },
    ];
  },
};
