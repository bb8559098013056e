// The household's other programs, each with a source, and the watches on them.
import { SCHEMA } from "@/lib/base/db/pool";
import { withClient } from "@/lib/base/db/with-client";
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
  { name: "Sync daemon", events: ["sync.completed"], every_seconds: 600 },
];

function alert(status: "firing" | "resolved"): object {
  const labels = { alertname: "DiskFillingUp", instance: "nas:9100", severity: "warning" };
  const annotations = { summary: "/volume1 will be full in four days" };
  const alerts = [{ status, labels, annotations, fingerprint: "5c1f0e7a9b3d2468" }];
  return { version: "4", status, groupKey: "disks", commonLabels: labels, commonAnnotations: annotations, alerts };
}

function monitor(status: 0 | 1, msg: string): object {
  return { msg, heartbeat: { status, msg }, monitor: { id: 3, name: "Nextcloud" } };
}

/** What each source is sent, in order. */
const REQUESTS: [source: string, body: object | string][] = [
  ["prometheus", alert("firing")],
  ["prometheus", alert("resolved")],
  ["uptime", monitor(0, "Timed out after 48 s")],
  ["uptime", monitor(1, "200 - OK")],
  ["proxmox", { title: "Backup of 4 guests finished", message: "38.2 GB in 11 minutes.", severity: "info" }],
  ["db-dump", "Dumped 3 databases, 412 MB."],
  ["offsite", "Snapshot 7f3a91 saved, 1.2 GB added."],
];

/** Lets every sender be heard, and makes it 31 hours since the offsite backup was. */
export async function hearSenders(api: Api, databaseUrl: string): Promise<void> {
  const { items } = await api.list("GET /api/sources");
  const sources = new Map(items.map((source) => [source.name, source]));
  for (const [name, body] of REQUESTS) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    await (await fetch(api.url + sources.get(name)?.path, { method: "POST", body: text })).text();
  }
  // Reading the sources stores their counts.
  await api.list("GET /api/sources");
  await withClient(databaseUrl, async (client) => {
    const then = "now() - interval '31 hours'";
    await client.query(`
      set search_path = ${SCHEMA};
      update events set received_at = ${then}, occurred_at = ${then} where type = 'offsite.ok';
      update watches set counts_from = ${then}, last_seen_at = ${then}, due_at = ${then} + interval '1 day',
                         missed_at = ${then} + interval '25 hours'
      where name = 'Offsite backup'`);
    await client.query(`update source_tallies set last_heard_at = ${then} where source_id = $1`, [
      sources.get("offsite")?.id,
    ]);
  });
}
