import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { type DemoPair, PAIRS } from "./household";

const SOURCE = { app: "cloud-drive-sync", version: "2.4.5", instance_id: randomUUID() };
const ERRORS = ["[Errno 13] Permission denied", "[Errno 28] No space left on device", "The provider timed out"];

export interface DemoEvent {
  event: string;
  occurred_at: string;
}

type Step = [type: string, data: object];

/** The events of one sync of a pair, the last of them at `endsAt`. */
export function syncRun(endsAt: number): DemoEvent[] {
  const pair = oneOf(PAIRS);
  return asEvents(pair, [["sync.started", {}], ...(Math.random() < 0.03 ? failure() : success(pair))], endsAt);
}

export function blockedDeletion(at: number): DemoEvent[] {
  const [pair] = PAIRS;
  const breach = { direction: "remote", count: 1873, limit: 100, tracked: 2460, ratio: 0.76, window_seconds: 60 };
  const data = {
    message: `Refusing to delete ${breach.count} files under ${pair.local_path}`,
    pair_paused: true,
    resolution_required: true,
    breaches: [{ ...breach, total_in_window: breach.count, sample: pair.files, sample_truncated: true }],
  };
  return asEvents(pair, [["deletion.blocked", data]], at);
}

/** The same complaint many times over, which people get as one message and a summary. */
export function storm(endsAt: number): DemoEvent[] {
  const [, , pair] = PAIRS;
  const refusal: Step = ["account.auth_failed", {}];
  return asEvents(pair, Array(25).fill(refusal), endsAt);
}

function oneOf<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)] as Item;
}

function failure(): Step[] {
  return [["sync.failed", { phase: oneOf(["scan", "upload"]), error: oneOf(ERRORS) }]];
}

function success(pair: DemoPair): Step[] {
  const some = (chance: number): string[] => pair.files.filter(() => Math.random() < chance);
  const files = { uploaded: some(0.3), downloaded: some(0.1), deleted: some(0.03), conflicted: some(0.012) };
  // The picky receiver refuses these.
  if (Math.random() < 0.06) files.uploaded.push(`edits/poster-${randomInt(1, 40)}.xcf`);
  const about = (type: string, paths: string[]): Step[] =>
    paths.map((path) => [type, { path, size: randomInt(20_000, 6_000_000) }]);
  const md5 = (): string => randomBytes(16).toString("hex");
  const conflicts = files.conflicted.map((path) => ({ id: randomInt(1, 900), path }));
  const summary = {
    uploaded: files.uploaded.length,
    downloaded: files.downloaded.length,
    deleted: files.deleted.length,
    mkdirs: 0,
    errors: Math.random() < 0.06 ? randomInt(1, 4) : 0,
    duration_seconds: randomInt(8, 240) / 10,
    files,
    files_truncated: false,
  };
  return [
    ...about("file.uploaded", files.uploaded),
    ...about("file.downloaded", files.downloaded),
    ...about("file.deleted", files.deleted),
    ...conflicts.map((which): Step => ["conflict.detected", { ...which, local_md5: md5(), remote_md5: md5() }]),
    ["sync.completed", summary],
    ...conflicts.map((which): Step => ["conflict.resolved", which]),
  ];
}

function asEvents({ uid, account, local_path }: DemoPair, steps: Step[], endsAt: number): DemoEvent[] {
  const scope = { pair_id: uid, pair_label: local_path, account, local_path, remote_folder_id: "root" };
  const correlation_id = randomUUID();
  return steps.map(([event, data], index) => {
    const occurred_at = new Date(endsAt - (steps.length - 1 - index) * 400).toISOString();
    return { event, occurred_at, correlation_id, source: SOURCE, scope, data };
  });
}
