import { readWording } from "@/lib/events/wording";
import type { Kind } from "../kind";
import { bearerFault, hmac, matchFault, timeFault } from "../proofs";
import { type Fields, firstLine, joined, listed, table, tables, text } from "../values";

export const alertmanager: Kind = {
  label: "Alertmanager or Grafana",
  describes: { type: "`firing`, `resolved`" },
  setup: [
    {
      sender: "Alertmanager",
      steps: [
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
    },
    {
      sender: "Grafana",
      steps: [
        { text: "In Alerting, Contact points, add a Webhook with this URL.", paste: "{address}" },
        {
          text: "If the source has a secret, enter it as the Authorization header's credentials, or as the HMAC signature's secret.",
        },
        { text: "If you give the signature a timestamp header, use this name.", paste: "X-Grafana-Alerting-Timestamp" },
      ],
    },
  ],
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
  read(_request, { fields }) {
    const { status } = fields;
    const alerts = tables(fields.alerts);
    if ((status !== "firing" && status !== "resolved") || alerts.length === 0) return [];
    const ended = alerts.filter((alert) => status === "resolved" || alert.status === "resolved");
    const firing = status === "firing" ? alerts.filter((alert) => alert.status !== "resolved") : [];
    const current = firing.length > 0 ? firing : ended;
    const severities = current.map(({ labels }) => readWording({ level: table(labels).severity }).level);
    const worst = severities.includes("urgent") ? "urgent" : "problem";
    const [first = {}] = current;
    const lines = [listed(firing, lineOf), listed(ended, (alert) => `Resolved: ${lineOf(alert)}`)];
    const runbook = status === "firing" && text(table(fields.commonAnnotations).runbook_url);
    return [
      {
        type: status,
        title: text(fields.title) ?? `${status === "resolved" ? "Resolved: " : ""}${titleOf(current)}`,
        message: text(fields.message) ?? joined([...lines, runbook && `Runbook: ${runbook}`]),
        link: text(first.panelURL) ?? text(first.generatorURL) ?? text(fields.externalURL),
        about: text(fields.groupKey),
        ...(status === "firing" ? { level: worst } : { level: "good", ends: worst }),
      },
    ];
  },
};

function titleOf(alerts: Fields[]): string {
  const all = (label: string): string[] => [
    ...new Set(alerts.flatMap(({ labels }) => firstLine(table(labels)[label]) ?? [])),
  ];
  const [names, instances] = [all("alertname"), all("instance")];
  const name = joined([...names.slice(0, 3), names.length > 3 && "…"], ", ") ?? "An alert";
  return joined(
    [name, instances.length === 1 && `on ${instances[0]}`, alerts.length > 1 && `(${alerts.length} alerts)`],
    " ",
  ) as string;
}

/** Without annotations, its labels are all that tells one alert from another. */
function lineOf(alert: Fields): string {
  const { alertname, instance, severity: _, ...labels } = table(alert.labels);
  const { summary, description, message } = table(alert.annotations);
  const said = joined([text(summary), text(description) ?? text(message)], " – ");
  const others = Object.entries(labels)
    .slice(0, 10)
    .map(([name, value]) => `${name}=${text(value) ?? ""}`);
  return joined([text(instance), said ?? joined([text(alertname), ...others], " ")], ": ") ?? "An alert";
}
