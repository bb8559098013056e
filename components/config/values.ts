import { capital } from "@/components/ui/format";
import { formatCount } from "@/lib/base/counts";
import { FIELDS, type FieldName, type TargetView } from "@/lib/config/fields";
import type { EffectiveView } from "@/lib/config/views";
import { EVERYTHING, type EventChoice } from "@/lib/events/patterns";
import { maskUrl } from "@/lib/payload/url-secrets";

export const AUTH_MODES = {
  none: "None",
  basic: "Username and password",
  bearer: "Bearer token",
  custom: "Custom header",
  jwt: "Signed JWT",
  oauth2: "OAuth2 client credentials",
};

export const SIGNATURE_SCHEMES = { standard: "Standard Webhooks", github: "GitHub", hmac: "HMAC" };

/** What a diff can name besides a target's fields. */
const OTHER_LABELS = new Map([
  ["events_excluded", "Events left out"],
  ["allow_private_addresses", "Private addresses"],
  ["account_id", "Account"],
  ["local_path", "Local folder"],
  ["remote_folder_id", "Remote folder"],
  ["uid", "ID"],
  ["seen_under", "Seen under"],
  ["secret_set", "Stored secret"],
  ["secret_env", "Secret's variable"],
  ["scope", "Level"],
  ["every_seconds", "At least every"],
  ["cron", "Schedule"],
  ["grace_seconds", "Grace"],
]);

export function fieldLabel(field: string): string {
  if (field.startsWith("defaults.")) return `${fieldLabel(field.slice("defaults.".length))} (default)`;
  if (Object.hasOwn(FIELDS, field)) return FIELDS[field as FieldName].label;
  return OTHER_LABELS.get(field) ?? capital(field);
}

/** A field's value in a few words. It takes what REST reads back, so there is no secret to leak. */
export function describeValue(path: string, value: unknown): string {
  const field = path.replace(/^defaults\./, "") as FieldName;
  if (value === undefined || value === null) return "None";
  if (typeof value === "boolean") return value ? "On" : "Off";
  if (Array.isArray(value)) return value.join(", ") || "None";
  const given = { [field]: value } as Partial<TargetView>;
  if (given.url) return maskUrl(given.url);
  if (given.url_env) return `$${given.url_env}`;
  if (given.auth) return describeCredential(AUTH_MODES[given.auth.mode], value);
  if (given.signature) return describeCredential(SIGNATURE_SCHEMES[given.signature.scheme ?? "hmac"], value);
  if (given.client_cert) return describeCredential("Mutual TLS", value);
  if (given.headers) return describeHeaders(given.headers);
  if (given.batch) return `Up to ${given.batch.max_events} events, within ${given.batch.max_wait_seconds} s`;
  if (given.quiet_hours) {
    const { from, to, days } = given.quiet_hours;
    return listed(`${from} to ${to}`, days?.map(capital).join(", "));
  }
  // An account has an email too, which is plain text.
  if (given.email?.to) return `From ${given.email.from} to ${given.email.to.join(", ")}`;
  if (given.template) return "Liquid template";
  if (given.ca_cert) return "PEM certificate";
  if (given.rate_limit_per_second) return `${value} a second`;
  const choice = FIELDS[field]?.choices?.[String(value)];
  if (choice || typeof value !== "number") return choice ?? String(value);
  return field.endsWith("_seconds") ? exactDuration(value) : formatCount(value);
}

export function describeField(target: EffectiveView, field: FieldName): string {
  if (field === "events") return describeEvents(target);
  const shown = field === "url" && target.url_env ? "url_env" : field;
  return describeValue(shown, Reflect.get(target, shown));
}

const WILDCARDS = new Map([
  ["*", "Everything but sources and Tierhook's own"],
  [EVERYTHING, "Everything, from every source and Tierhook too"],
]);

export function describeEvents({ events, events_excluded }: EventChoice): string {
  const wanted = events.map((pattern) => WILDCARDS.get(pattern) ?? pattern).join(", ") || "None";
  return events_excluded.length > 0 ? `${wanted}, except ${events_excluded.join(", ")}` : wanted;
}

/** In the largest unit that loses nothing: "6 h", but "90 s". */
export function exactDuration(seconds: number): string {
  if (seconds > 86_400 && seconds % 86_400 === 0) return `${seconds / 86_400} days`;
  if (seconds > 0 && seconds % 3600 === 0) return `${seconds / 3600} h`;
  return seconds > 0 && seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

/** Its kind, what tells it from others of that kind, and the file or variable that has its secret. */
function describeCredential(kind: string, credential: object): string {
  const { username, algorithm, header, client_id, key_file } = credential as Record<string, string | undefined>;
  const [, variable] = Object.entries(credential).find(([key]) => key.endsWith("_env")) ?? [];
  return listed(kind, username ?? algorithm ?? header ?? client_id, key_file ?? (variable && `$${variable}`));
}

function describeHeaders(headers: Record<string, string>): string {
  const lines = Object.entries(headers).map(([name, value]) => (value === "[hidden]" ? name : `${name}: ${value}`));
  return lines.join(", ") || "None";
}

function listed(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
