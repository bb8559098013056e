/** The part of JSON Schema (2020-12) that the catalogue uses. No member is required, and unknown ones are allowed. */
export type JsonSchema = {
  type: JsonType | JsonType[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
};
type JsonType = "object" | "array" | "string" | "integer" | "number" | "boolean" | "null";

/** A member of `data`. One without an example is left out of its object's. */
interface Declared {
  schema: JsonSchema;
  example?: unknown;
}

interface DataShape extends Declared {
  example: Record<string, unknown>;
}

function ofType(schema: JsonSchema): (description: string, example?: unknown) => Declared {
  return (description, example) => ({ schema: { ...schema, description }, example });
}
const text = ofType({ type: "string" });
const textOrNull = ofType({ type: ["string", "null"] });
const integer = ofType({ type: "integer" });
const number = ofType({ type: "number" });
const flag = ofType({ type: "boolean" });
const paths = ofType({ type: "array", items: { type: "string" } });

/** `otherExamples` take the place of the members' own. */
function object(members: Record<string, Declared>, otherExamples: Record<string, unknown> = {}): DataShape {
  const entries = Object.entries(members);
  const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
  const examples = entries.flatMap(([name, { example }]) => (example === undefined ? [] : [[name, example]]));
  return { schema: { type: "object", properties }, example: { ...Object.fromEntries(examples), ...otherExamples } };
}

const PATH = "The file, relative to the pair's folder.";
const SINCE = "2026-08-20T12:20:00.000Z";

const breach = {
  direction: text("Where the files would be deleted: local or remote.", "remote"),
  count: integer("Files that would be deleted.", 4213),
  limit: integer("The most deletions allowed.", 100),
  tracked: integer("Files in the pair.", 5001),
  ratio: ofType({ type: ["number", "null"] })("count divided by tracked.", 0.84),
  total_in_window: integer("Deletions in the window, these included.", 4213),
  window_seconds: number("The period over which deletions add up.", 60),
  sample: paths("Some of the files.", ["letters/landlord.odt", "letters/school.odt"]),
  sample_truncated: flag("Whether there are more files than the sample shows.", true),
};
const breaches = ofType({ type: "array", items: object(breach).schema });
const deletion = {
  message: text("The producer's own words.", "Refusing to delete 4213 files under /home/me/Documents"),
  pair_paused: flag("Whether the pair has stopped syncing.", true),
  resolution_required: flag("Whether a person has to approve or reject the deletion.", true),
  breaches: breaches("The same figures, once per direction.", [object(breach).example]),
};

const notice = {
  target: text("The name of the target that this is about.", "ops-bus"),
  target_key: text("Its key.", "global|ops-bus"),
  origin: textOrNull("The scheme, host and port it sends to.", "https://ops.example.com"),
  category: textOrNull("The kind of failure.", "network_error"),
  cause: textOrNull("What went wrong, as a sentence.", "The receiver refused the connection."),
  next_step: textOrNull("What to do about it.", "Check that it is running, and that the port is right."),
  since: textOrNull("When the failures began.", SINCE),
  waiting: integer("Deliveries that wait for the target.", 14),
  dead_letters: integer("The target's dead letters.", 0),
};

const since = text("When the trouble began.", SINCE);
const trouble = (cause: string): DataShape =>
  object({ next_step: notice.next_step, since, cause: notice.cause }, { next_step: "Free some space.", cause });

/** The shapes of `data`, each with its example. Several event types share one. */
export const SHAPES = {
  empty: object({}),
  // A producer may give the figures at the top, as well as under `breaches`.
  deletion: { schema: object({ ...breach, ...deletion }).schema, example: object(deletion).example },
  failure: object({
    phase: text("The step that failed.", "initial_sync"),
    error: text("The error. It may hold a path.", "[Errno 13] Permission denied: '/home/me/Documents/private'"),
  }),
  sync: object({
    uploaded: integer("Files uploaded.", 2),
    downloaded: integer("Files downloaded.", 1),
    deleted: integer("Files deleted.", 0),
    mkdirs: integer("Folders made.", 1),
    errors: integer("Operations that failed.", 0),
    duration_seconds: number("How long the pass took.", 8.4),
    files: object({
      uploaded: paths("The files uploaded.", ["taxes/2026 return.pdf", "taxes/receipts.zip"]),
      downloaded: paths("The files downloaded.", ["notes/plan.md"]),
      deleted: paths("The files deleted.", []),
      conflicted: paths("The files in conflict.", []),
    }),
    files_truncated: flag("Whether a list was cut short. The counts are always whole.", false),
  }),
  conflict: object({
    id: ofType({ type: ["integer", "string"] })("The conflict's id at the producer.", 7),
    path: text(PATH, "notes/plan.md"),
    local_md5: textOrNull("The checksum of the local copy.", "0cc175b9c0f1b6a831c399e269772661"),
    remote_md5: textOrNull("The checksum of the remote copy.", "92eb5ffee6ae2fec3ad71c777531578f"),
  }),
  activity: object({
    account_id: textOrNull("The account, or null for all of them.", "work@example.com"),
    pairs: integer("Pairs affected.", 2),
    cancelled: integer("Transfers cancelled.", 1),
  }),
  file: object({
    path: text(PATH, "scans/receipt.png"),
    size: ofType({ type: ["integer", "null"] })("Its size in bytes.", 48211),
  }),
  progress: object({
    path: text(PATH, "video/party.mov"),
    direction: text("upload or download.", "upload"),
    bytes: integer("Bytes moved so far.", 183500800),
    total: integer("Bytes in all.", 734003200),
    speed: number("Bytes a second.", 524288),
  }),
  test: object({ message: text("A greeting.", "This is a test from Tierhook.") }),
  down: object(notice),
  recovered: object({ ...notice, down_seconds: number("How long the target was down.", 896) }),
  deadLettered: object(
    { ...notice, count: integer("New dead letters since the last notice.", 3) },
    { waiting: 0, dead_letters: 5 },
  ),
  backup: trouble("The backup was skipped, because it would nearly fill its disk."),
  diskLow: trouble("The disk is nearly full: after 1.7 GB more, ordinary events are refused."),
  diskFull: trouble("The disk is full, so only priority events are taken in."),
  over: object({ since }),
  watch: object({
    watch: text("The watch's name.", "Nightly backup"),
    expected: text("Which events it expects, and how often.", "backup.ok every day"),
    last_seen_at: textOrNull(
      "The last event before the silence, or null if none has come.",
      "2026-03-13T02:31:07.000Z",
    ),
    due_at: text("When the event was due.", "2026-03-14T02:31:07.000Z"),
    silent_seconds: integer("How long nothing came.", 90000),
    reason: text("Of a miss: silent, or for a job also failed or hung. Of a job's recovery: succeeded."),
    started_at: text("When the run began that has not ended."),
    outage_began_at: text("If Tierhook was out of service when the event was expected: from when."),
    outage_ended_at: text("And until when."),
  }),
};
