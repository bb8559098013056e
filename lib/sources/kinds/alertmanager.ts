import { plural } from "@/lib/base/counts";
import { isTable } from "@/lib/base/text";
import { appendMember, elementsOf, mapMembers, memberText } from "@/lib/events/json-text";
import { EVENT_LEVELS, type EventLevel, levelNamed, readWording } from "@/lib/events/wording";
import type { SenderEvent, SourceKind } from "../kind";
import { bearerFault, hmac, matchFault, timeFault } from "../proofs";
import { firstLine, joined, type Members, table, text } from "../values";

const MOST_ALERTS = 1000;
/** Each event repeats the group's members. All the copies together take this many characters at most. */
const ROOM_FOR_COPIES = 8_000_000;

export const alertmanager: SourceKind = {
  label: "Alertmanager or Grafana",
  describes: { type: "`firing`, `resolved`" },
  setup: {
    Alertmanager: [
      {
        text: "Add this receiver to alertmanager.yml, and name it in a route.",
        paste:
          "receivers:\n  - name: tierhook\n    webhook_configs:\n      - url: {address}\n        send_resolved: true",
      },
      {
        text: "If the source has a secret, add this below, with the secret in that file.",
        paste:
          "        http_config:\n          authorization:\n            credentials_file: /etc/alertmanager/tierhook-secret",
      },
    ],
    Grafana: [
      { text: "In Alerting, Contact points, add a Webhook with this URL.", paste: "{address}" },
      {
        text: "If the source has a secret, enter it as the Authorization header's credentials, or as the HMAC signature's secret.",
      },
      { text: "If you give the signature a timestamp header, use this name.", paste: "X-Grafana-Alerting-Timestamp" },
    ],
  },
  secret: {
    checks: "a bearer token, or `X-Grafana-Alerting-Signature`",
    fault(request, secret) {
      const fault = bearerFault(request, secret);
      const signature = request.header("x-grafana-alerting-signature");
      if (!fault || !signature) return fault;
      const time = request.header("x-grafana-alerting-timestamp");
      const expected = hmac(secret, time && `${time}:`, request.bytes).toString("hex");
      return (
        matchFault("X-Grafana-Alerting-Signature", [signature], [expected]) ??
        (time ? timeFault(time, request.now) : undefined)
      );
    },
  },
  read(_request, { fields: group, data }) {
    if ((group.status !== "firing" && group.status !== "resolved") || !Array.isArray(group.alerts)) return [];
    const texts = [...elementsOf(memberText(data, "alerts") ?? "")];
    const alerts = group.alerts.flatMap((alert: unknown, index): Alert[] => {
      if (!isTable(alert)) return [];
      const status = group.status === "resolved" || alert.status === "resolved" ? "resolved" : "firing";
      return [{ members: alert, json: texts[index] ?? "{}", status, severity: severityOf(alert) }];
    });
    const rank = ({ status, severity }: Alert): number => EVENT_LEVELS.indexOf(status === "firing" ? severity : "good");
    const taken = alerts.length > MOST_ALERTS ? alerts.sort((a, b) => rank(b) - rank(a)).slice(0, MOST_ALERTS) : alerts;
    const leftOut = alerts.length - taken.length + (Number(text(group.truncatedAlerts)) || 0);
    const shared = sharedMembers(data, ROOM_FOR_COPIES / taken.length);
    const common = appendMember(shared, "truncatedAlerts", JSON.stringify(leftOut));
    const home = readWording({ link: group.externalURL }).link ?? undefined;
    const own = taken.length === 1 ? ownWords(group) : {};

    return taken.map(({ members, json, status, severity }): SenderEvent => {
      const labels = Object.entries(table(members.labels)).sort(([a], [b]) => (a < b ? -1 : 1));
      const isFiring = status === "firing";
      return {
        type: status,
        data: appendMember(appendMember(common, "status", `"${status}"`), "alerts", `[${json}]`),
        title: own.title ?? `${isFiring ? "" : "Resolved: "}${titleOf(table(members.labels))}`,
        message: joined([
          own.message ?? messageOf(members, isFiring),
          leftOut > 0 && `Left out of this group: ${plural(leftOut, "more alert")}.`,
        ]),
        link: text(members.panelURL) ?? text(members.generatorURL) ?? home,
        about: text(members.fingerprint) ?? JSON.stringify(labels.map(([name, value]) => [name, text(value)])),
        ...(isFiring ? { level: severity } : { level: "good", ends: severity }),
      };
    });
  },
};

interface Alert {
  members: Members;
  json: string;
  status: "firing" | "resolved";
  severity: EventLevel;
}

/** An alert is a problem unless its `severity` says that it is more, or less. */
function severityOf({ labels }: Members): EventLevel {
  const { severity } = table(labels);
  const level = text(severity)?.toLowerCase() === "none" ? "info" : levelNamed(severity);
  return level === "urgent" || level === "info" ? level : "problem";
}

/** What the request says of the whole group, as far as it fits in `room`. */
function sharedMembers(data: string, room: number): string {
  let left = room;
  return mapMembers(data, ({ key, keyText, text: json }) => {
    const size = keyText.length + json.length + 2;
    if (["alerts", "status", "truncatedAlerts"].includes(key) || size > left) return undefined;
    left -= size;
    return json;
  });
}

/** Grafana words the whole group, with a stock text unless someone gave the contact point their own. */
function ownWords({ title, message }: Members): Pick<SenderEvent, "title" | "message"> {
  return {
    title: /^\[(FIRING:\d|RESOLVED\])/.test(text(title) ?? "") ? undefined : text(title),
    message: /^\*\*(Firing|Resolved)\*\*/.test(text(message) ?? "") ? undefined : text(message),
  };
}

/** The labels are all that tells one alert from another. The title depends on no other alert, so each report has the same. */
function titleOf({ alertname, instance, severity: _, grafana_folder: __, job, ...others }: Members): string {
  const host = firstLine(instance);
  const values = [...Object.values(others), !host && job].map((value) => firstLine(value, 60));
  const which = joined([...new Set(values)], ", ");
  return joined([firstLine(alertname) ?? "An alert", host && `on ${host}`, which && `(${which})`], " ") as string;
}

function messageOf(alert: Members, isFiring: boolean): string | undefined {
  const { alertname: _, instance, severity: __, ...labels } = table(alert.labels);
  const { summary, description, message, runbook_url, Error: error } = table(alert.annotations);
  const [first, ...rest] = new Set([summary, description, message, error].flatMap((part) => text(part) ?? []));
  const [runbook, silence] = isFiring ? [text(runbook_url), text(alert.silenceURL)] : [];
  return joined([
    joined([text(instance), first], ": "),
    ...rest,
    joined(
      Object.entries(labels).map(([name, value]) => `${name}=${text(value) ?? ""}`),
      " ",
    ),
    runbook && `Runbook: ${runbook}`,
    silence && `Silence: ${silence}`,
  ]);
}
