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
import { RECIPIENT, SENDER } from "./email";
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

interface Declared<Schema extends z.ZodType = z.ZodType, Default = unknown> {
  /** Where the form shows it. `top` is above the folds, in a place of its own. */
  fold: keyof typeof FOLDS | "top";
  label: string;
  /** For the manual and OpenAPI. */
  help: string;
  schema: Schema;
  default: Default;
  /** What the form says in place of `help`. Backticks mark code. */
  hint?: string;
  /** The words for each value, for a field that has a few. */
  choices?: Record<string, string>;
  /** The one protocol that has a use for it, by the start of its URLs. The others ignore it. */
  only?: "http" | "smtp" | "mqtt";
}

/** Only admins read a field, unless its schema says otherwise with `open` or `visible`. */
function field<Schema extends z.ZodType, const Default extends z.output<Schema> | undefined = undefined>(
  fold: Declared["fold"],
  label: string,
  schema: Schema,
  more: Omit<Declared, "fold" | "label" | "schema" | "default"> & { default?: Default },
): Declared<Schema, NoInfer<Default>> {
  return { fold, label, schema: schema.describe(more.help), default: undefined as Default, ...more };
}

const sender = line(320).regex(SENDER, "Give an address in ASCII, as nas@example.com or NAS <nas@example.com>.");
const recipient = line(254).regex(RECIPIENT, "Give one address in ASCII, as me@example.com.");
const emailSchema = z.strictObject({ from: open(sender), to: open(z.array(recipient).min(1).max(50)) });

const headerTable = z
  .record(headerName, z.string().max(8192))
  .refine((headers) => Object.keys(headers).length <= MOST_HEADERS, `Use at most ${MOST_HEADERS} headers.`);

const TARGET = {
  url: field("top", "URL", visible("origin", line(8192).min(1)), {
    help: "An http(s), smtp(s) or mqtt(s) address. Its path and query may hold Liquid.",
  }),
  url_env: field("top", "URL's variable", open(line(256).min(1)), {
    help: "In place of `url`: the environment variable that holds it.",
    hint: "Its name in the environment of Tierhook's processes.",
  }),
  events: field("top", "Events", open(patterns), {
    help: "Event names or patterns. A person's default is `**`, every type.",
  }),
  method: field("headers", "Method", open(z.enum(["POST", "PUT", "PATCH"])), {
    help: "The HTTP method, for the envelope and templates.",
    default: "POST",
    choices: { POST: "POST", PUT: "PUT", PATCH: "PATCH" },
    only: "http",
  }),
  headers: field("headers", "Headers", visible("names", headerTable), {
    help: "Extra request headers, merged by name. Values may hold Liquid.",
    default: {},
    hint: "Only admins can read the values.",
    only: "http",
  }),
  auth: field("auth", "Authentication", open(authSchema), {
    help: "How Tierhook proves who it is. Replaced whole.",
    default: { mode: "none" },
  }),
  signature: field("auth", "Signature", open(signatureSchema), {
    help: "How the body is signed. Replaced whole.",
    hint: "Lets the receiver check that the body came from here, unchanged.",
    only: "http",
  }),
  client_cert: field("tls", "Client certificate", open(clientCertSchema), {
    help: "The certificate and key for mutual TLS. Replaced whole.",
  }),
  when: field("condition", "Condition", open(prose(2000)), {
    help: "Send only if this Liquid condition holds, such as `data.errors > 0`.",
    hint: "In Liquid, such as `data.errors > 0`. An urgent or priority event is never held back for lacking a member of `data`. Tierhook's own events pass, unless the condition names them.",
  }),
  when_events: field("condition", "Condition applies to", open(patterns.min(1)), {
    help: "The events that `when` tests; the others pass. Without it, all.",
  }),
  template: field("top", "Template", prose(65_536), {
    help: "The body in Liquid, for the `template` format.",
    hint: "Liquid, with `event`, `scope`, `data`, `message.title` and `message.body`.",
  }),
  content_type: field("top", "Content type", open(line(256).min(1)), {
    help: "The media type of the template's output. Values are escaped for JSON, XML, HTML, plain text or a form.",
  }),
  email: field("top", "Email", open(emailSchema), {
    help: "For a mail server: `from`, an address, and `to`, a list of them. Replaced whole.",
    only: "smtp",
  }),
  retain: field("body", "Retain", open(z.boolean()), {
    help: "For MQTT: the broker keeps each topic's last message for later subscribers.",
    default: false,
    only: "mqtt",
  }),
};

const TUNING = {
  enabled: field("retries", "Enabled", open(z.boolean()), {
    help: "Whether the target fires.",
    default: true,
  }),
  timeout_seconds: field("retries", "Time-out", open(seconds(600)), {
    help: "Seconds that a whole request may take.",
    default: 15,
  }),
  max_attempts: field("retries", "Attempts", open(z.int().min(1).max(1e6)), {
    help: "Attempts before a delivery becomes a dead letter.",
    default: 12,
  }),
  retry_base_seconds: field("retries", "First retry", open(seconds(YEAR_SECONDS)), {
    help: "Seconds until the first retry. It doubles.",
    default: 5,
  }),
  retry_max_seconds: field("retries", "Longest wait", open(seconds(YEAR_SECONDS)), {
    help: "The most seconds between two attempts.",
    default: 21_600,
  }),
  retry_on: field("retries", "Retry on", open(z.enum(["transient", "any"])), {
    help: "`any` also retries 3xx and 4xx, except 410.",
    default: "transient",
    hint: "Any failure also retries redirects and refusals, except 410 Gone.",
    choices: { transient: "Failures that may pass", any: "Any failure" },
  }),
  max_age_seconds: field("retries", "Give up after", open(seconds(YEAR_SECONDS)), {
    help: "Seconds until a waiting delivery expires.",
    default: 259_200,
  }),
  verify_tls: field("tls", "Verify TLS", open(z.boolean()), {
    help: "Whether the receiver's certificate is checked.",
    default: true,
  }),
  ca_cert: field("tls", "Private CA", open(prose(65_536)), { help: "The PEM certificate of a CA to trust." }),
  allow_private_network: field("tls", "Allow private network", open(z.boolean()), {
    help: "Lets it reach private addresses while `allow_private_addresses` is off.",
    default: false,
    hint: "Matters only while the egress policy refuses private addresses.",
  }),
  include_paths: field("body", "Include paths", open(z.boolean()), {
    help: "Whether file and folder names are sent. Off also keeps back a source's words.",
    default: true,
  }),
  max_files_per_event: field("body", "Files per event", open(z.int().min(0).max(1e6)), {
    help: "The most names in each file list.",
    default: 100,
  }),
  payload_form: field("body", "Payload", open(z.enum(["standard", "minimal"])), {
    help: "`minimal` keeps only ids, states, numbers and booleans.",
    default: "standard",
    hint: "Minimal keeps only ids, states, numbers and booleans.",
    choices: { standard: "Standard", minimal: "Minimal" },
  }),
  schema_version: field("body", "Envelope version", open(z.literal([1, 2])), {
    help: "2 is the Standard Webhooks shape.",
    default: 1,
    hint: "The shape of the JSON envelope.",
    choices: { 1: "1: the daemon's shape", 2: "2: Standard Webhooks" },
  }),
  format: field("body", "Format", open(z.enum(FORMAT_NAMES)), {
    help: "The JSON envelope, a message for people, or your own template.",
    default: DEFAULT_FORMAT,
    choices: Object.fromEntries(FORMAT_NAMES.map((name) => [name, FORMATS[name].label])),
  }),
  min_level: field("timing", "What to send", open(z.enum(EVENT_LEVELS)), {
    help: "The lowest level to send. `problem` for a person with `**`.",
    default: "quiet",
    hint: "Who hears of a problem also hears when it is over.",
    choices: {
      quiet: "Everything",
      info: "All but the quiet ones",
      good: "Problems and good news",
      problem: "Only problems",
      urgent: "Only what is urgent",
    },
  }),
  time_zone: field("timing", "Time zone", open(timeZoneSchema), {
    help: "An IANA name, for quiet hours and the times in messages. Without it, the server's.",
    hint: "For quiet hours, and the times in messages.",
  }),
};

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
const TIME_OF_DAY = /^([01]\d|2[0-3]):[0-5]\d$/;
const TIME_HINT = "Write a time of day, such as 07:00.";

const quietHours = z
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
  });

const batch = z.strictObject({
  max_events: open(z.int().min(1).max(1000)),
  max_wait_seconds: open(z.number().min(0).max(3600)),
});

const LANE = {
  concurrency: field("queue", "Concurrency", open(z.int().min(1).max(256)), {
    help: "Requests in flight at once.",
    default: 1,
  }),
  ordered: field("queue", "Strict order", open(z.boolean()), {
    help: "A retry holds back everything behind it.",
    default: false,
  }),
  rate_limit_per_second: field("queue", "Rate limit", open(z.number().min(0.0001).max(1e6)), {
    help: "The most requests in a second.",
  }),
  breaker_threshold: field("queue", "Breaker threshold", open(z.int().min(0).max(1e6)), {
    help: "Failures in a row that open the breaker. 0 means no breaker.",
    default: 10,
  }),
  breaker_probe_seconds: field("queue", "First probe", open(seconds(86_400)), {
    help: "Seconds until an open breaker sends a probe.",
    default: 10,
  }),
  max_backlog: field("queue", "Backlog limit", open(z.int().min(1).max(1e9)), {
    help: "The most deliveries that may wait.",
  }),
  overflow: field("queue", "On overflow", open(z.enum(["drop_oldest", "drop_newest"])), {
    help: "Which deliveries become dead letters at the backlog limit.",
    default: "drop_oldest",
    choices: { drop_oldest: "Drop the oldest", drop_newest: "Drop the newest" },
  }),
  batch: field("queue", "Batch", open(batch), {
    help: "Sends up to `max_events` in one request, waiting up to `max_wait_seconds` for them.",
  }),
  collapse_seconds: field("timing", "Collapse repeats", open(z.number().min(0).max(86_400)), {
    help: "Repeats within this time go as one. 300 for a person. 0 switches the budget off too.",
    default: 0,
    hint: "The same message within this time waits, and all come as one. 0 sends each by itself, however many.",
  }),
  messages_per_minute: field("timing", "Messages a minute", open(z.int().min(1).max(1000)), {
    help: "The budget. Messages past it go as one digest. Urgent ones have a budget of their own.",
    default: 10,
    hint: "Messages past this many come as one. Urgent ones are counted apart.",
  }),
  remind_seconds: field("timing", "Remind me", open(z.number().min(0).max(WEEK_SECONDS)), {
    help: "Until an unacknowledged problem is told again. Unset, only urgent ones are, after 30 minutes. 0 is never.",
    hint: "Of a problem that nobody has acknowledged, then less and less often. Left empty, only of urgent ones, after 30 minutes. 0 is never.",
  }),
  delay_seconds: field("timing", "Only if nobody has reacted after", open(z.number().min(0).max(WEEK_SECONDS)), {
    help: "Tells only of problems still open and unacknowledged by then, or when the other targets for people fail.",
    hint: "Tells only of problems that are still open and unacknowledged by then, and at once if the other targets for people fail.",
  }),
  quiet_hours: field("timing", "Quiet hours", open(quietHours), {
    help: "Between `from` and `to`, only urgent messages go. `days` are those on which it starts.",
    hint: "Only urgent messages come in these hours. The rest are summed up afterwards.",
  }),
};

type Table = Record<string, Declared>;
const INHERITED = { ...TARGET, ...TUNING, ...LANE };
type InheritedField = keyof typeof INHERITED;

/** What a target can do without: every field that has no default, but for those that it needs in order to fire. */
export const REMOVABLE_FIELDS = (Object.keys(INHERITED) as InheritedField[]).filter(
  (name) => INHERITED[name].default === undefined && !["url", "url_env", "events"].includes(name),
);

const targetName = line(100)
  .trim()
  // An accent can be typed in two ways that look the same.
  .normalize()
  .min(1)
  .regex(/^[^|]*$/, "Leave out the | character.");

const OWN = {
  name: field("top", "Name", open(targetName), { help: "The same at every level." }),
  define: field("top", "Define", open(z.boolean()), { help: "Marks a new name. Needed below global." }),
  events_add: field("top", "Add events", open(patterns), { help: "Events besides the inherited ones." }),
  events_remove: field("top", "Remove events", open(patterns), {
    help: "Events to leave out, even where a wildcard covers them.",
  }),
  headers_remove: field("top", "Remove headers", open(z.array(headerName).max(MOST_HEADERS)), {
    help: "Inherited headers to leave out.",
  }),
  fields_remove: field("top", "Remove fields", open(z.array(z.enum(REMOVABLE_FIELDS)).max(REMOVABLE_FIELDS.length)), {
    help: "Inherited fields to do without, such as `signature` or `when`.",
  }),
};

/** The fields that choose a target's events, and all that list types and patterns. */
export const EVENT_LISTS = ["events", "events_add", "events_remove"] as const;
export const PATTERN_LISTS = [...EVENT_LISTS, "when_events"] as const;

export type FieldName = keyof typeof OWN | InheritedField;

export interface FieldInfo extends Declared {
  name: FieldName;
  kind: FieldKind;
}

const TABLES: Record<FieldKind, Table> = { own: OWN, target: TARGET, tuning: TUNING, lane: LANE };

/** Every field of a target. This module and its imports are safe in a browser. */
export const FIELD_LIST = Object.entries(TABLES).flatMap(([kind, table]) =>
  Object.entries(table).map(([name, declared]) => ({ name, kind, ...declared }) as FieldInfo),
);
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

export function removes(entry: Pick<Target, "fields_remove">, field: string): boolean {
  return entry.fields_remove?.includes(field as InheritedField) ?? false;
}

/** Whether a target with this URL has a use for the field. One with no URL yet counts as HTTP. */
export function isOfUse(field: FieldName, url: string): boolean {
  const protocol = /^(smtp|mqtt)s?:/i.exec(url)?.[1]?.toLowerCase() ?? "http";
  return (FIELDS[field].only ?? protocol) === protocol;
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
