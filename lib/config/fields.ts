import { z } from "zod";
import { line, prose, timeZoneSchema } from "@/lib/base/text";
import type { Scope } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { DEFAULT_FORMAT, FORMAT_NAMES, FORMATS } from "@/lib/payload/formats";
import {
  type Auth,
  authSchema,
  type ClientCert,
  clientCertSchema,
  type Signature,
  signatureSchema,
} from "./credentials";
import { emailSchema } from "./email";
import { open, visible } from "./visibility";

export type { Auth, Signature };

const WEEK_SECONDS = 604_800;
const YEAR_SECONDS = 31_536_000;
export const MOST_TARGETS = 2000;
const MOST_HEADERS = 64;

const seconds = (max: number): z.ZodNumber => z.number().min(0.001).max(max);
const patterns = z.array(line(256).min(1)).max(500);
const headerName = line(256).min(1);

/**
 * `own`: said by one level and never inherited. `target`: inherited. `tuning`: inherited, and `defaults` takes it too.
 * `lane`: as `tuning`, but it belongs to the queue, so it is set only where `url` is.
 */
type FieldKind = "own" | "target" | "tuning" | "lane";

/** The form's folded sections, in its order. */
export const FOLDS = {
  timing: "How much, and when",
  auth: "Authentication and signature",
  headers: "Headers and method",
  condition: "Condition",
  body: "Body",
  retries: "Sending and retries",
  queue: "Queue",
  tls: "TLS and network",
};

/** How the form shows a field. */
interface FieldLook {
  /** `top` is above the folds, where the form gives it a place of its own. */
  fold: keyof typeof FOLDS | "top";
  /** In place of `help`, where that speaks of values which the form shows under other words. */
  hint?: string;
  /** The words for each value, for a field that has a few. */
  choices?: Record<string, string>;
}

/** Only admins read a field, unless its schema says otherwise with `open` or `visible`. */
function field<Schema extends z.ZodType, Default extends z.output<Schema> | undefined = undefined>(
  fold: FieldLook["fold"],
  label: string,
  help: string,
  schema: Schema,
  fallback?: Default,
  words?: Omit<FieldLook, "fold">,
): FieldLook & { label: string; help: string; schema: Schema; default: Default } {
  return { fold, ...words, label, help, schema: schema.describe(help), default: fallback as Default };
}

const TARGET = {
  url: field(
    "top",
    "URL",
    "An http(s), smtp(s) or mqtt(s) address. Its path and query may hold Liquid.",
    visible("origin", line(8192).min(1)),
  ),
  url_env: field(
    "top",
    "URL's variable",
    "In place of `url`: the environment variable that holds it.",
    open(line(256).min(1)),
  ),
  events: field("top", "Events", "Event names or patterns. A person's default is `**`, every type.", open(patterns)),
  method: field(
    "headers",
    "Method",
    "The HTTP method, for the envelope and templates.",
    open(z.enum(["POST", "PUT", "PATCH"])),
    "POST",
    { choices: { POST: "POST", PUT: "PUT", PATCH: "PATCH" } },
  ),
  headers: field(
    "headers",
    "Headers",
    "Extra request headers, merged by name. Values may hold Liquid.",
    visible(
      "names",
      z
        .record(headerName, z.string().max(8192))
        .refine((headers) => Object.keys(headers).length <= MOST_HEADERS, `Use at most ${MOST_HEADERS} headers.`),
    ),
    {},
  ),
  auth: field("auth", "Authentication", "How Tierhook proves who it is. Replaced whole.", open(authSchema), {
    mode: "none",
  }),
  signature: field("auth", "Signature", "How the body is signed. Replaced whole.", open(signatureSchema)),
  client_cert: field(
    "tls",
    "Client certificate",
    "The certificate and key for mutual TLS. Replaced whole.",
    open(clientCertSchema),
  ),
  when: field(
    "condition",
    "Condition",
    "Send only if this Liquid condition holds, such as `data.errors > 0`.",
    open(prose(2000)),
  ),
  when_events: field(
    "condition",
    "Condition applies to",
    "The events that `when` tests; the others pass. Without it, all.",
    open(patterns.min(1)),
  ),
  template: field("top", "Template", "The body in Liquid, for the `template` format.", prose(65_536)),
  content_type: field(
    "top",
    "Content type",
    "The media type of the template's output. Values are escaped for JSON, XML, HTML, plain text or a form.",
    open(line(256).min(1)),
  ),
  email: field(
    "top",
    "Email",
    "For a mail server: `from`, an address, and `to`, a list of them. Replaced whole.",
    open(emailSchema),
  ),
  retain: field(
    "body",
    "Retain",
    "For MQTT: the broker keeps each topic's last message for later subscribers.",
    open(z.boolean()),
    false,
  ),
};

const TUNING = {
  enabled: field("retries", "Enabled", "Whether the target fires.", open(z.boolean()), true),
  timeout_seconds: field("retries", "Time-out", "Seconds that a whole request may take.", open(seconds(600)), 15),
  max_attempts: field(
    "retries",
    "Attempts",
    "Attempts before a delivery becomes a dead letter.",
    open(z.int().min(1).max(1e6)),
    12,
  ),
  retry_base_seconds: field(
    "retries",
    "First retry",
    "Seconds until the first retry. It doubles.",
    open(seconds(YEAR_SECONDS)),
    5,
  ),
  retry_max_seconds: field(
    "retries",
    "Longest wait",
    "The most seconds between two attempts.",
    open(seconds(YEAR_SECONDS)),
    21_600,
  ),
  retry_on: field(
    "retries",
    "Retry on",
    "`any` also retries 3xx and 4xx, except 410.",
    open(z.enum(["transient", "any"])),
    "transient",
    {
      hint: "Any failure also retries redirects and refusals, except 410 Gone.",
      choices: { transient: "Failures that may pass", any: "Any failure" },
    },
  ),
  max_age_seconds: field(
    "retries",
    "Give up after",
    "Seconds until a waiting delivery expires.",
    open(seconds(YEAR_SECONDS)),
    259_200,
  ),
  verify_tls: field("tls", "Verify TLS", "Whether the receiver's certificate is checked.", open(z.boolean()), true),
  ca_cert: field("tls", "Private CA", "The PEM certificate of a CA to trust.", open(prose(65_536))),
  allow_private_network: field(
    "tls",
    "Allow private network",
    "Lets it reach private addresses while `allow_private_addresses` is off.",
    open(z.boolean()),
    false,
    { hint: "Matters only while the egress policy refuses private addresses." },
  ),
  include_paths: field(
    "body",
    "Include paths",
    "Whether file and folder names are sent. Off also keeps back a source's words.",
    open(z.boolean()),
    true,
  ),
  max_files_per_event: field(
    "body",
    "Files per event",
    "The most names in each file list.",
    open(z.int().min(0).max(1e6)),
    100,
  ),
  payload_form: field(
    "body",
    "Payload",
    "`minimal` keeps only ids, states, numbers and booleans.",
    open(z.enum(["standard", "minimal"])),
    "standard",
    {
      hint: "Minimal keeps only ids, states, numbers and booleans.",
      choices: { standard: "Standard", minimal: "Minimal" },
    },
  ),
  schema_version: field("body", "Envelope version", "2 is the Standard Webhooks shape.", open(z.literal([1, 2])), 1, {
    hint: "The shape of the JSON envelope.",
    choices: { 1: "1: the daemon's shape", 2: "2: Standard Webhooks" },
  }),
  format: field(
    "body",
    "Format",
    "The JSON envelope, a message for people, or your own template.",
    open(z.enum(FORMAT_NAMES)),
    DEFAULT_FORMAT,
    { choices: Object.fromEntries(FORMAT_NAMES.map((name) => [name, FORMATS[name].label])) },
  ),
  min_level: field(
    "timing",
    "What to send",
    "The lowest level to send. `problem` for a person with `**`.",
    open(z.enum(EVENT_LEVELS)),
    "quiet",
    {
      hint: "Who hears of a problem also hears when it is over.",
      choices: {
        quiet: "Everything",
        info: "All but the quiet ones",
        good: "Problems and good news",
        problem: "Only problems",
        urgent: "Only what is urgent",
      },
    },
  ),
  time_zone: field(
    "timing",
    "Time zone",
    "An IANA name, for quiet hours and the times in messages. Without it, the server's.",
    open(timeZoneSchema),
  ),
};

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
const TIME_OF_DAY = /^([01]\d|2[0-3]):[0-5]\d$/;
const TIME_HINT = "Write a time of day, such as 07:00.";

const LANE = {
  concurrency: field("queue", "Concurrency", "Requests in flight at once.", open(z.int().min(1).max(256)), 1),
  ordered: field("queue", "Strict order", "A retry holds back everything behind it.", open(z.boolean()), false),
  rate_limit_per_second: field(
    "queue",
    "Rate limit",
    "The most requests in a second.",
    open(z.number().min(0.0001).max(1e6)),
  ),
  breaker_threshold: field(
    "queue",
    "Breaker threshold",
    "Failures in a row that open the breaker. 0 means no breaker.",
    open(z.int().min(0).max(1e6)),
    10,
  ),
  breaker_probe_seconds: field(
    "queue",
    "First probe",
    "Seconds until an open breaker sends a probe.",
    open(seconds(86_400)),
    10,
  ),
  max_backlog: field("queue", "Backlog limit", "The most deliveries that may wait.", open(z.int().min(1).max(1e9))),
  overflow: field(
    "queue",
    "On overflow",
    "Which deliveries become dead letters at the backlog limit.",
    open(z.enum(["drop_oldest", "drop_newest"])),
    "drop_oldest",
    { choices: { drop_oldest: "Drop the oldest", drop_newest: "Drop the newest" } },
  ),
  batch: field(
    "queue",
    "Batch",
    "Sends up to `max_events` in one request, waiting up to `max_wait_seconds` for them.",
    open(
      z.strictObject({
        max_events: open(z.int().min(1).max(1000)),
        max_wait_seconds: open(z.number().min(0).max(3600)),
      }),
    ),
  ),
  collapse_seconds: field(
    "timing",
    "Collapse repeats",
    "Repeats within this time go as one. 300 for a person. 0 switches the budget off too.",
    open(z.number().min(0).max(86_400)),
    0,
    { hint: "The same message within this time waits, and all come as one. 0 sends each by itself, however many." },
  ),
  messages_per_minute: field(
    "timing",
    "Messages a minute",
    "The budget. Messages past it go as one digest. Urgent ones have a budget of their own.",
    open(z.int().min(1).max(1000)),
    10,
    { hint: "Messages past this many come as one. Urgent ones are counted apart." },
  ),
  remind_seconds: field(
    "timing",
    "Remind me",
    "Until an unacknowledged problem is told again. Unset, only urgent ones are, after 30 minutes. 0 is never.",
    open(z.number().min(0).max(WEEK_SECONDS)),
    undefined,
    {
      hint: "Of a problem that nobody has acknowledged, then less and less often. Left empty, only of urgent ones, after 30 minutes. 0 is never.",
    },
  ),
  delay_seconds: field(
    "timing",
    "Only if nobody has reacted after",
    "Tells only of problems still open and unacknowledged by then, or when the other targets for people fail.",
    open(z.number().min(0).max(WEEK_SECONDS)),
    undefined,
    {
      hint: "Tells only of problems that are still open and unacknowledged by then, and at once if the other targets for people fail.",
    },
  ),
  quiet_hours: field(
    "timing",
    "Quiet hours",
    "Between `from` and `to`, only urgent messages go. `days` are those on which it starts.",
    open(
      z
        .strictObject({
          from: open(z.string().regex(TIME_OF_DAY, TIME_HINT)),
          to: open(z.string().regex(new RegExp(`${TIME_OF_DAY.source}|^24:00$`), TIME_HINT)),
          days: open(z.array(z.enum(WEEKDAYS)).min(1).max(7)).optional(),
        })
        .refine(({ from, to }) => from !== to, {
          path: ["to"],
          error: "Choose an end that differs from the start. A whole day is 00:00 to 24:00.",
        })
        .refine(({ from, to, days = WEEKDAYS }) => from !== "00:00" || to !== "24:00" || new Set(days).size < 7, {
          path: ["to"],
          error: "Then nothing but the urgent would ever come. Leave out a day, or set min_level to urgent.",
        }),
    ),
  ),
};

type Table = Record<string, FieldLook & { label: string; help: string; schema: z.ZodType; default: unknown }>;
const INHERITED = { ...TARGET, ...TUNING, ...LANE };
export type InheritedField = keyof typeof INHERITED;

/** What a target can do without: every field that has no default, but for those that it needs in order to fire. */
export const REMOVABLE_FIELDS = (Object.keys(INHERITED) as InheritedField[]).filter(
  (name) => INHERITED[name].default === undefined && !["url", "url_env", "events"].includes(name),
);

const OWN = {
  name: field(
    "top",
    "Name",
    "The same at every level.",
    open(
      line(100)
        .trim()
        // An accent can be typed in two ways that look the same.
        .normalize()
        .min(1)
        .regex(/^[^|]*$/, "Leave out the | character."),
    ),
  ),
  define: field("top", "Define", "Marks a new name. Needed below global.", open(z.boolean())),
  events_add: field("top", "Add events", "Events besides the inherited ones.", open(patterns)),
  events_remove: field(
    "top",
    "Remove events",
    "Events to leave out, even where a wildcard covers them.",
    open(patterns),
  ),
  headers_remove: field(
    "top",
    "Remove headers",
    "Inherited headers to leave out.",
    open(z.array(headerName).max(MOST_HEADERS)),
  ),
  fields_remove: field(
    "top",
    "Remove fields",
    "Inherited fields to do without, such as `signature` or `when`.",
    open(z.array(z.enum(REMOVABLE_FIELDS)).max(REMOVABLE_FIELDS.length)),
  ),
};

/** The fields that list types and patterns. */
export const PATTERN_LISTS = ["events", "events_add", "events_remove", "when_events"] as const;

export type FieldName = keyof typeof OWN | InheritedField;

export interface FieldInfo extends FieldLook {
  name: FieldName;
  kind: FieldKind;
  label: string;
  help: string;
  schema: z.ZodType;
  default: unknown;
}

function listed(kind: FieldKind, table: Table): FieldInfo[] {
  return Object.entries(table).map(([name, declared]) => ({ name: name as FieldName, kind, ...declared }));
}

/** Every field of a target. This module and its imports are safe in a browser. */
export const FIELD_LIST = [
  ...listed("own", OWN),
  ...listed("target", TARGET),
  ...listed("tuning", TUNING),
  ...listed("lane", LANE),
];
export const FIELDS = Object.fromEntries(FIELD_LIST.map((info) => [info.name, info])) as Record<FieldName, FieldInfo>;

type Shape<Fields extends Table> = { [Name in keyof Fields]: z.ZodOptional<Fields[Name]["schema"]> };

function shapeOf<Fields extends Table>(table: Fields): Shape<Fields> {
  return Object.fromEntries(Object.entries(table).map(([name, { schema }]) => [name, schema.optional()])) as never;
}

export const defaultsSchema = z.strictObject(shapeOf({ ...TUNING, ...LANE })).meta({ id: "Defaults" });

export const inheritedShape = shapeOf(INHERITED);

/** What the resolver adds to a target's fields. */
export const derivedShape = {
  events_excluded: open(z.array(z.string())).describe("Left out although a pattern in `events` covers them."),
  target_key: open(z.string()),
  sources: open(z.record(z.string(), z.string().describe("A scope, or `default`."))).describe(
    "Where each field came from.",
  ),
};

export const targetSchema = z
  .strictObject({ ...shapeOf(OWN), name: OWN.name.schema, ...inheritedShape })
  .meta({ id: "Target", description: "What one level says about a target. An absent field inherits." });

export const blockSchema = z
  .strictObject({
    enabled: z.boolean().optional().describe("False silences this level and those below, until one switches it on."),
    allow_private_addresses: z.boolean().optional().describe("Global only. False refuses private addresses."),
    defaults: defaultsSchema.optional(),
    targets: z.array(targetSchema).max(MOST_TARGETS).optional(),
  })
  .meta({ id: "Block", description: "What one scope sets, and nothing that it inherits." });

/** A target and a block as REST reads and writes them: with `_set` marks where the secrets are. */
export type TargetView = z.output<typeof targetSchema>;
export type BlockView = z.output<typeof blockSchema>;
export type Defaults = z.output<typeof defaultsSchema>;

type Credentials = { auth?: Auth; signature?: Signature; client_cert?: ClientCert };

/** A target and a block as they are stored: with their secrets in clear. */
export type Target = Omit<TargetView, keyof Credentials> & Credentials;
export type Block = Omit<BlockView, "targets"> & { targets?: Target[] };

/** Whether an entry gives the target an address, and so a queue, of its own. */
export function setsUrl({ url, url_env }: { url?: unknown; url_env?: unknown }): boolean {
  return (url ?? url_env ?? undefined) !== undefined;
}

/** With the defaults filled in: only a field that has none may be absent. */
type Filled<Fields extends Table> = {
  [Name in keyof Fields as undefined extends Fields[Name]["default"] ? never : Name]: z.output<Fields[Name]["schema"]>;
} & { [Name in keyof Fields]?: z.output<Fields[Name]["schema"]> };

export type LaneSettings = Filled<typeof LANE>;

/** A target as it fires in one scope: every level merged, every default filled in, its secrets in clear. */
export type EffectiveTarget = Omit<Filled<typeof INHERITED>, keyof Credentials> &
  Credentials & {
    name: string;
    url: string;
    events: string[];
    auth: Auth;
    target_key: string;
    events_excluded: string[];
    sources: Record<string, Scope | "default">;
  };

const DEFAULT_VALUES = Object.fromEntries(
  FIELD_LIST.filter((info) => info.default !== undefined).map((info) => [info.name, info.default]),
);

/** A whole target from a name, a URL, events and whatever differs from the defaults. */
export function standaloneTarget(fields: Target & { url: string; events: string[] }): EffectiveTarget {
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const derived = { target_key: `global|${fields.name}`, events_excluded: [], sources: {} };
  return { ...DEFAULT_VALUES, ...given, ...derived } as unknown as EffectiveTarget;
}
