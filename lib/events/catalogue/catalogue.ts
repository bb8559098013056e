// The pages import this module, so it uses nothing of Node's.
import type { StoredEvent } from "../event";
import { type JsonSchema, SHAPES } from "./schemas";

export interface CatalogueEntry {
  type: string;
  description: string;
  /** Passes a lane's backlog. */
  priority: boolean;
  high_volume: boolean;
  /** Made by Tierhook, and sent only to targets that name it. */
  own: boolean;
  /** Of the event's `data`. */
  schema: JsonSchema;
  /** An example of `data`. */
  example: Record<string, unknown>;
  example_scope: Record<string, unknown>;
}

const account = { provider: "gdrive", email: "work@example.com" };

/** An example of `scope` for each thing an event can be about. */
const EXAMPLE_SCOPES = {
  pair: {
    pair_id: "3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94",
    pair_label: "Documents",
    account,
    local_path: "/home/me/Documents",
    remote_folder_id: "root",
  },
  account: { account },
  nothing: {},
};

function entry(
  type: string,
  description: string,
  shape: keyof typeof SHAPES,
  about: keyof typeof EXAMPLE_SCOPES,
  kind?: "priority" | "high_volume" | "own",
): CatalogueEntry {
  return {
    type,
    description,
    priority: kind === "priority" || kind === "own",
    high_volume: kind === "high_volume",
    own: kind === "own",
    ...SHAPES[shape],
    example_scope: EXAMPLE_SCOPES[about],
  };
}

export const CATALOGUE: readonly CatalogueEntry[] = [
  entry("deletion.blocked", "A mass deletion was held back for a person to decide.", "deletion", "pair", "priority"),
  entry("sync.failed", "A sync pass ended in an error.", "failure", "pair", "priority"),
  entry("account.auth_failed", "An account has to sign in again.", "empty", "account", "priority"),
  entry("sync.started", "A sync pass began.", "sync", "pair"),
  entry("sync.completed", "A sync pass finished.", "sync", "pair"),
  entry("conflict.detected", "A file changed on both sides.", "conflict", "pair"),
  entry("conflict.resolved", "A conflict was settled.", "conflict", "pair"),
  entry("pair.added", "A folder pair was added.", "empty", "pair"),
  entry("pair.removed", "A folder pair was removed.", "empty", "pair"),
  entry("pair.paused", "A folder pair was paused.", "empty", "pair"),
  entry("pair.resumed", "A folder pair syncs again.", "empty", "pair"),
  entry("pair.status_changed", "A folder pair's status changed.", "empty", "pair"),
  entry("account.added", "An account was added.", "empty", "account"),
  entry("account.removed", "An account was removed.", "empty", "account"),
  entry("daemon.started", "The sync daemon started.", "empty", "nothing"),
  entry("daemon.stopping", "The sync daemon is shutting down.", "empty", "nothing"),
  entry("activity.stopped", "Syncing was stopped, for one account or for all.", "activity", "nothing"),
  entry("activity.resumed", "Syncing goes on after a stop.", "activity", "nothing"),
  entry("file.uploaded", "One file was uploaded.", "file", "pair", "high_volume"),
  entry("file.downloaded", "One file was downloaded.", "file", "pair", "high_volume"),
  entry("file.deleted", "One file was deleted.", "file", "pair", "high_volume"),
  entry("file.moved", "One file was moved or renamed.", "file", "pair", "high_volume"),
  entry("transfer.progress", "How far a transfer is; once per pair in 5 s at most.", "progress", "pair", "high_volume"),
  entry("webhook.test", "Someone tested a target.", "test", "nothing"),
  entry("tierhook.target.down", "Another target keeps failing.", "down", "nothing", "own"),
  entry("tierhook.target.recovered", "A target that was down works again.", "recovered", "nothing", "own"),
  entry("tierhook.delivery.dead_lettered", "Deliveries became dead letters.", "deadLettered", "nothing", "own"),
  entry("tierhook.backup.failed", "The daily backup failed, was skipped or is overdue.", "backup", "nothing", "own"),
  entry("tierhook.backup.recovered", "A backup was made again.", "over", "nothing", "own"),
  entry("tierhook.disk.low", "Tierhook's disk is nearly full.", "diskLow", "nothing", "own"),
  entry("tierhook.disk.full", "Tierhook's disk is full, and events are refused.", "diskFull", "nothing", "own"),
  entry("tierhook.disk.recovered", "Tierhook's disk has room again.", "over", "nothing", "own"),
  entry("tierhook.watch.missed", "An event that a watch expects did not come.", "watch", "nothing", "own"),
  entry("tierhook.watch.recovered", "A watch that was missed has had its event.", "watch", "nothing", "own"),
];

const BY_TYPE = new Map(CATALOGUE.map((known) => [known.type, known]));

export function catalogueEntry(type: string): CatalogueEntry | undefined {
  return BY_TYPE.get(type);
}

export function isPriority(type: string): boolean {
  return BY_TYPE.get(type)?.priority ?? false;
}

export function isOwn(type: string): boolean {
  return BY_TYPE.get(type)?.own ?? false;
}

/** A type's example, as if it had come in. */
export function exampleEvent({ type, example, example_scope, own }: CatalogueEntry): StoredEvent {
  return {
    event_id: "9f2b0c14-7e83-4a51-b6d2-5d1c0a7e3b90",
    type,
    occurred_at: "2026-08-20T12:34:56.789Z",
    correlation_id: null,
    source: JSON.stringify(own ? { app: "tierhook" } : { app: "cloud-drive-sync", version: "2.4.5" }),
    scope: JSON.stringify(example_scope),
    data: JSON.stringify(example),
  };
}
