import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { stringify } from "smol-toml";
import type { Block } from "@/lib/config/fields";
import type { Kind } from "./receivers";
import { SOURCES, WATCHES } from "./senders";

const WORK = { provider: "gdrive", email: "work@example.com" };
const FAMILY = { provider: "nextcloud", email: "family@example.org" };

export const PAIRS = [
  {
    uid: "5b1d7e02-6c4a-4e57-9d38-1f0a7c2e8b41",
    account: WORK,
    local_path: "/volume1/Documents",
    files: ["taxes/return.pdf", "letters/landlord.odt", "scans/passport.pdf", "budget.ods", "notes/meeting.md"],
  },
  {
    uid: "a83c4f19-0b72-4d6e-8c15-e94d2b7f6a03",
    account: WORK,
    local_path: "/volume1/Projects",
    files: ["website/index.html", "pitch/deck.odp", "invoices/0142.pdf", "contracts/draft.docx", "plan.md"],
  },
  {
    uid: "c27e9a54-3f81-4b0c-a6d9-58b3e1c47f92",
    account: FAMILY,
    local_path: "/volume1/Photos",
    files: ["camera/IMG_4021.jpg", "camera/IMG_4022.jpg", "holiday/beach.heic", "birthday/cake.jpg", "garden/oak.jpg"],
  },
  {
    uid: "e6f08b3d-92a5-47c1-b4e7-0d1c5a8f3e26",
    account: FAMILY,
    local_path: "/volume1/Music",
    files: ["practice/scales.flac", "choir/spring concert.mp3", "playlists/road trip.m3u"],
  },
] as const;
export type DemoPair = (typeof PAIRS)[number];

/** Which receiver each target points at. */
export const RECEIVER_OF = {
  "home-assistant": "healthy",
  "ops-bus": "healthy",
  phone: "healthy",
  mail: "smtp",
  "mqtt-bus": "mqtt",
  compliance: "healthy",
  "log-archive": "slow",
  "team-chat": "flaky",
  "photo-indexer": "picky",
  "backup-monitor": "down",
} as const satisfies Record<string, Kind>;
export type TargetName = keyof typeof RECEIVER_OF;

/** Two accounts and four pairs, with targets and overrides at every level. */
export function demoConfiguration(receivers: Record<Kind, string>): string {
  const secret = (): string => randomBytes(32).toString("base64");
  const at = (name: TargetName, path: string) => ({ name, url: receivers[RECEIVER_OF[name]] + path });

  const global: Block = {
    defaults: { timeout_seconds: 10 },
    targets: [
      {
        ...at("home-assistant", "/api/webhook/nas-sync"),
        events: ["sync.completed", "conflict.detected", "deletion.blocked"],
        signature: { scheme: "standard", secret: `whsec_${secret()}` },
      },
      {
        ...at("ops-bus", "/events"),
        events: ["sync.*", "deletion.blocked", "account.*"],
        auth: { mode: "bearer", token: secret() },
        concurrency: 4,
      },
      {
        ...at("phone", "/nas-alerts"),
        events: [
          "deletion.blocked",
          "sync.failed",
          "account.auth_failed",
          "tierhook.*",
          ...SOURCES.map(({ name }) => `${name}.*`),
        ],
        format: "ntfy",
        min_level: "problem",
        quiet_hours: { from: "22:00", to: "07:00" },
      },
      {
        ...at("mail", ""),
        events: ["deletion.blocked", "account.auth_failed"],
        format: "email",
        email: { from: "nas@example.org", to: ["family@example.org"] },
        // So short that a visitor finds a summary at once.
        collapse_seconds: 5,
      },
      { ...at("mqtt-bus", "/home/sync/{{ event }}"), events: ["sync.completed", "deletion.blocked"], retain: true },
      { ...at("log-archive", "/ingest"), events: ["*"], events_remove: ["transfer.progress"], concurrency: 8 },
      { ...at("backup-monitor", "/ping/nas"), events: ["sync.completed", "sync.failed"] },
    ],
  };
  const work: Block = {
    targets: [
      { name: "ops-bus", headers: { "X-Tenant": "work" } },
      {
        ...at("compliance", "/audit"),
        define: true,
        events: ["deletion.blocked", "conflict.*", "file.deleted"],
        auth: { mode: "jwt", algorithm: "HS256", key: secret(), issuer: "tierhook", audience: "audit" },
        include_paths: false,
      },
      {
        ...at("team-chat", "/services/sync"),
        define: true,
        events: ["sync.completed", "sync.failed", "conflict.detected"],
        format: "slack",
        time_zone: "Europe/Berlin",
      },
    ],
  };
  const family: Block = {
    defaults: { max_files_per_event: 20 },
    targets: [{ name: "ops-bus", events_remove: ["sync.started"] }],
  };
  const documents: Block = {
    targets: [
      { name: "home-assistant", enabled: false },
      { name: "ops-bus", events: ["deletion.blocked", "sync.failed"] },
    ],
  };
  const projects: Block = { targets: [{ name: "home-assistant", when: "data.errors > 0" }] };
  const photos: Block = {
    targets: [
      {
        ...at("photo-indexer", "/api/scan"),
        define: true,
        events: ["file.uploaded", "file.deleted"],
        auth: { mode: "custom", header: "X-API-Key", value: secret() },
      },
    ],
  };

  const pairBlocks = [documents, projects, photos];
  const pairs = PAIRS.map(({ uid, account, local_path }, index) => ({
    uid,
    label: basename(local_path),
    provider: account.provider,
    account_id: account.email,
    local_path,
    webhooks: pairBlocks[index],
  }));
  const accounts = [
    { ...WORK, webhooks: work },
    { ...FAMILY, webhooks: family },
  ];
  return stringify({ webhooks: global, accounts, sync: { pairs }, sources: SOURCES, watches: WATCHES });
}
