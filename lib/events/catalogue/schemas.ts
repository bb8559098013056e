/** The part of JSON Schema (2020-12) that the catalogue uses. No member is required, and unknown ones are allowed. */
export type JsonSchema = {
  type: JsonType | JsonType[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
};
type JsonType = "object" | "array" | "string" | "integer" | "number" | "boolean" | "null";

const text = (description: string): JsonSchema => ({ type: "string", description });
const integer = (description: string): JsonSchema => ({ type: "integer", description });
const number = (description: string): JsonSchema => ({ type: "number", description });
const flag = (description: string): JsonSchema => ({ type: "boolean", description });
const paths = (description: string): JsonSchema => ({ type: "array", description, items: { type: "string" } });
const object = (properties: Record<string, JsonSchema>): JsonSchema => ({ type: "object", properties });
const orNull = (schema: JsonSchema): JsonSchema => ({ ...schema, type: [schema.type, "null" as const].flat() });

const path = text("The file, relative to the pair's folder.");

const breach = {
  direction: text("Where the files would be deleted: local or remote."),
  count: integer("Files that would be deleted."),
  limit: integer("The most deletions allowed."),
  tracked: integer("Files in the pair."),
  ratio: orNull(number("count divided by tracked.")),
  window_seconds: number("The period over which deletions add up."),
  total_in_window: integer("Deletions in that period, these included."),
  sample: paths("Some of the files."),
  sample_truncated: flag("Whether there are more files than the sample shows."),
};

const notice = {
  target: text("The name of the target that this is about."),
  target_key: text("Its key."),
  origin: orNull(text("The scheme, host and port it sends to.")),
  category: orNull(text("The kind of failure.")),
  cause: orNull(text("What went wrong, as a sentence.")),
  next_step: orNull(text("What to do about it.")),
  since: orNull(text("When the failures began.")),
  waiting: integer("Deliveries that wait for the target."),
  dead_letters: integer("The target's dead letters."),
};

const troubleSince = text("When the trouble began.");
const trouble = object({ cause: notice.cause, next_step: notice.next_step, since: troubleSince });

/** The shapes of `data`. Several event types share one. */
export const SCHEMAS = {
  empty: object({}),
  deletion: object({
    ...breach,
    pair_paused: flag("Whether the pair has stopped syncing."),
    resolution_required: flag("Whether a person has to approve or reject the deletion."),
    message: text("The producer's own words."),
    breaches: { type: "array", description: "The same figures, once per direction.", items: object(breach) },
  }),
  failure: object({ phase: text("The step that failed."), error: text("The error. It may hold a path.") }),
  sync: object({
    uploaded: integer("Files uploaded."),
    downloaded: integer("Files downloaded."),
    deleted: integer("Files deleted."),
    mkdirs: integer("Folders made."),
    errors: integer("Operations that failed."),
    duration_seconds: number("How long the pass took."),
    files: object({
      uploaded: paths("The files uploaded."),
      downloaded: paths("The files downloaded."),
      deleted: paths("The files deleted."),
      conflicted: paths("The files in conflict."),
    }),
    files_truncated: flag("Whether a list was cut short. The counts are always whole."),
  }),
  conflict: object({
    id: { type: ["integer", "string"], description: "The conflict's id at the producer." },
    path,
    local_md5: orNull(text("The checksum of the local copy.")),
    remote_md5: orNull(text("The checksum of the remote copy.")),
  }),
  activity: object({
    account_id: orNull(text("The account, or null for all of them.")),
    pairs: integer("Pairs affected."),
    cancelled: integer("Transfers cancelled."),
  }),
  file: object({ path, size: orNull(integer("Its size in bytes.")) }),
  progress: object({
    path,
    direction: text("upload or download."),
    bytes: integer("Bytes moved so far."),
    total: integer("Bytes in all."),
    speed: number("Bytes a second."),
  }),
  test: object({ message: text("A greeting.") }),
  down: object(notice),
  recovered: object({ ...notice, down_seconds: number("How long the target was down.") }),
  deadLettered: object({ ...notice, count: integer("New dead letters since the last notice.") }),
  backup: trouble,
  diskLow: trouble,
  diskFull: trouble,
  over: object({ since: troubleSince }),
  watch: object({
    watch: text("The watch's name."),
    expected: text("Which events it expects, and how often."),
    last_seen_at: orNull(text("The last event before the silence, or null if none has come.")),
    due_at: text("When the event was due."),
    silent_seconds: integer("How long nothing came."),
    reason: text("Of a miss: silent, or for a job also failed or hung. Of a job's recovery: succeeded."),
    started_at: text("When the run began that has not ended."),
    outage_began_at: text("If Tierhook was out of service when the event was expected: from when."),
    outage_ended_at: text("And until when."),
  }),
};
