import type { SCHEMAS } from "./schemas";

const notice = {
  target: "ops-bus",
  target_key: "global|ops-bus",
  origin: "https://ops.example.com",
  category: "network_error",
  cause: "The receiver refused the connection.",
  next_step: "Check that it is running, and that the port is right.",
  since: "2026-08-20T12:20:00.000Z",
  waiting: 14,
  dead_letters: 0,
};

const diskNotice = { next_step: "Free some space.", since: notice.since };

/** An example of `data` for each shape. */
export const EXAMPLES: Record<keyof typeof SCHEMAS, Record<string, unknown>> = {
  empty: {},
  deletion: {
    message: "Refusing to delete 4213 files under /home/me/Documents",
    pair_paused: true,
    resolution_required: true,
    breaches: [
      {
        direction: "remote",
        count: 4213,
        limit: 100,
        tracked: 5001,
        ratio: 0.84,
        total_in_window: 4213,
        window_seconds: 60,
        sample: ["letters/landlord.odt", "letters/school.odt"],
        sample_truncated: true,
      },
    ],
  },
  failure: { phase: "initial_sync", error: "[Errno 13] Permission denied: '/home/me/Documents/private'" },
  sync: {
    uploaded: 2,
    downloaded: 1,
    deleted: 0,
    mkdirs: 1,
    errors: 0,
    duration_seconds: 8.4,
    files: {
      uploaded: ["taxes/2026 return.pdf", "taxes/receipts.zip"],
      downloaded: ["notes/plan.md"],
      deleted: [],
      conflicted: [],
    },
    files_truncated: false,
  },
  conflict: {
    id: 7,
    path: "notes/plan.md",
    local_md5: "0cc175b9c0f1b6a831c399e269772661",
    remote_md5: "92eb5ffee6ae2fec3ad71c777531578f",
  },
  activity: { account_id: "work@example.com", pairs: 2, cancelled: 1 },
  file: { path: "scans/receipt.png", size: 48211 },
  progress: { path: "video/party.mov", direction: "upload", bytes: 183500800, total: 734003200, speed: 524288 },
  test: { message: "This is a test from Tierhook." },
  down: notice,
  recovered: { ...notice, down_seconds: 896 },
  deadLettered: { ...notice, waiting: 0, dead_letters: 5, count: 3 },
  backup: { ...diskNotice, cause: "The backup was skipped, because it would nearly fill its disk." },
  diskLow: { ...diskNotice, cause: "The disk is nearly full: after 1.7 GB more, ordinary events are refused." },
  diskFull: { ...diskNotice, cause: "The disk is full, so only priority events are taken in." },
  over: { since: notice.since },
  watch: {
    watch: "Nightly backup",
    expected: "backup.ok every day",
    last_seen_at: "2026-03-13T02:31:07.000Z",
    due_at: "2026-03-14T02:31:07.000Z",
    silent_seconds: 90000,
  },
};

const account = { provider: "gdrive", email: "work@example.com" };

/** An example of `scope` for each thing an event can be about. */
export const EXAMPLE_SCOPES = {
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
