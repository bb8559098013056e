// The household's other programs, each with a source, and the watches on them.
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import type { Api } from "../api";

export const SOURCES = [
  { name: "prometheus", kind: "alertmanager" },
  { name: "proxmox", kind: "generic" },
  { name: "uptime", kind: "uptime_kuma" },
  { name: "db-dump", kind: "ping" },
  { name: "offsite", kind: "ping" },
];

export const WATCHES = [
  { name: "Database dump", events: ["db-dump.*"], cron: "30 2 * * *" },
  { name: "Offsite backup", events: ["offsite.*"], every_seconds: 86_400 },
];

const FILLING = { alertname: "DiskFillingUp", severity: "warning", summary: "/volume1 will be full in four days" };
const DEGRADED = { alertname: "RaidDegraded", severity: "critical", summary: "md0 has lost the disk sdb" };

function alert(status: "firing" | "resolved", { summary, ...kind }: typeof FILLING): object {
  const labels = { ...kind, instance: "nas:9100" };
  const annotations = { summary };
  const alerts = [{ status, labels, annotations, fingerprint: kind.alertname }];
  return { version: "4", status, groupKey: "disks", commonLabels: labels, commonAnnotations: annotations, alerts };
}

function monitor(id: number, name: string, status: 0 | 1, msg: string): object {
  return { msg, heartbeat: { status, msg }, monitor: { id, name } };
}

/** What each source is sent, in order. */
const REQUESTS: [source: string, body: object | string][] = [
  ["prometheus", alert("firing", FILLING)],
  ["prometheus", alert("resolved", FILLING)],
  ["prometheus", alert("firing", DEGRADED)],
  ["uptime", monitor(3, "Nextcloud", 0, "Timed out after 48 s")],
  ["uptime", monitor(3, "Nextcloud", 1, "200 - OK")],
  ["uptime", monitor(4, "Printer", 0, "No route to host")],
  ["uptime", monitor(5, "Jellyfin on srv1", 0, "Connection refused")],
  ["proxmox", { title: "Backup of 4 guests finished", message: "38.2 GB in 11 minutes.", severity: "info" }],
  ["db-dump", "Dumped 3 databases, 412 MB."],
  ["offsite", "Snapshot 7f3a91 saved, 1.2 GB added."],
];

/** Lets every sender be heard while srv1 is being worked on, and makes it 31 hours since the offsite backup was. */
export async function hearSenders(api: Api, client: pg.Client): Promise<void> {
  const { items } = await api.list("GET /api/sources");
  const sources = new Map(items.map((source) => [source.name, source]));
  await api.call("POST /api/mutes", { body: { text: "srv1", seconds: 2 * 3600 } });
  for (const [name, body] of REQUESTS) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    await (await fetch((await api.url()) + sources.get(name)?.path, { method: "POST", body: text })).text();
  }
  // Reading the sources stores their counts.
  await api.list("GET /api/sources");
  const then = "now() - interval '31 hours'";
  await client.query(`
    update events set received_at = ${then}, occurred_at = ${then} where type = 'offsite.ok';
    update watch_signs set received_at = ${then} where type = 'offsite.ok';
    update watches set run_seconds = '[412, 398, 405]' where name = 'Database dump';
    update watches set counts_from = ${then}, last_seen_at = ${then}, due_at = ${then} + interval '1 day'
    where name = 'Offsite backup';
    update problems set opened_at = now() - interval '47 minutes' where level = 'urgent' and closed_at is null;
    update problems set opened_at = now() - interval '2 hours' where title like '%Printer%'`);
  const offsite = sources.get("offsite")?.id;
  await client.query(`update source_tallies set last_heard_at = ${then} where source_id = $1`, [offsite]);
}

/** Someone knows of the printer: from its message, unless quiet hours hold that. */
export async function acknowledgePrinter(api: Api): Promise<void> {
  for (;;) {
    const { items } = await api.list("GET /api/problems", { sender: "uptime" });
    const { id = "", waiting = [] } = items.find(({ title }) => title?.includes("Printer")) ?? {};
    if (waiting.every(({ reason }) => reason === "quiet_hours")) {
      return void (await api.call("POST /api/problems/{id}/acknowledge", { params: { id } }));
    }
    await sleep(500);
  }
}
