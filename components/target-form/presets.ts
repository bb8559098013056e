// What follows from the kind of receiver. The draft holds only what the user has said, and the rest is worked out from
// the kind that is chosen now, so it does not matter what was chosen before, or when.
import { FIELD_LIST, type FieldName } from "@/lib/config/fields";
import { HOLDING_FIELDS, whyCannotHold } from "@/lib/config/person";
import { FORMATS, type FormatName } from "@/lib/payload/formats";
import type { Preset } from "@/lib/payload/formats/format";
import type { Draft } from "./draft";
import { SHORT_ANSWERS } from "./event-choice";

export type Service = Preset & { format: FormatName };
export type Audience = "person" | "program";

export const USUAL_FORMAT: Record<Audience, FormatName> = { person: "ntfy", program: "envelope" };

export function audienceOf(format: unknown): Audience {
  return FORMATS[format as FormatName].sends === "message" ? "person" : "program";
}

/** A new target, with the usual answer wherever the user has given none. Only a program checks a signature. */
export function withUsualAnswers(draft: Draft, { format, url_example }: Service): Draft {
  const audience = audienceOf(format);
  const [{ events, min_level }] = SHORT_ANSWERS[audience];
  const signature = audience === "program" && /^http/.test(url_example) ? { scheme: "standard" } : undefined;
  const hearing = draft.events ? {} : { events, min_level: draft.min_level ?? min_level };
  return { ...draft, ...hearing, signature: draft.signature ?? signature };
}

/** A name for a target that is given none: the service's, with a number if that is taken. */
export function freeName(label: string, taken: string[]): string {
  const word = label.toLowerCase().replaceAll(" ", "-");
  let name = word;
  for (let count = 2; taken.includes(name); count++) name = `${word}-${count}`;
  return name;
}

/** The fields that a preset's questions make. */
export function askedFields({ questions }: Preset): FieldName[] {
  if (!questions) return [];
  const unanswered = Object.fromEntries(Object.keys(questions.ask).map((name) => [name, ""]));
  return Object.keys(questions.write(unanswered)) as FieldName[];
}

/** Whether a target of this format could follow the field, if it is one that holds messages back. */
export function canFollow(format: FormatName, field: FieldName): boolean {
  const holding = HOLDING_FIELDS.find((name) => name === field);
  return !holding || !whyCannotHold({ format, ordered: false }, holding);
}

/** What was typed for other kinds of receiver, by `shelfOf` and then by field. */
export type Shelves = Record<string, Draft>;
const SHARED = "shared";

/** Services with the same shelf for a field share its value. A token for one service must never reach another. */
function shelfOf(service: Service, field: FieldName): string {
  const own = [...askedFields(service), ...Object.keys(service.shows ?? {})];
  if (own.includes("url")) own.push("url_env");
  if (service.template) own.push("template", "content_type");
  return own.includes(field) || !canFollow(service.format, field) ? service.label : SHARED;
}

/** Goes from one service to another: puts aside what was typed for the first, and brings back what was for the second. */
export function switched(
  draft: Draft,
  before: Shelves,
  from: Service,
  to: Service,
): { patch: Draft; shelves: Shelves } {
  const patch: Draft = {};
  const shelves = structuredClone(before);
  const starts: Draft = { template: to.template, ...to.shows };
  for (const { name } of FIELD_LIST) {
    const [left, entered] = [shelfOf(from, name), shelfOf(to, name)];
    if (left === entered) continue;
    shelves[left] = { ...shelves[left], [name]: draft[name] };
    const shared = shelves[SHARED]?.[name];
    const suits = name === "url" ? to.questions?.read({ url: String(shared) }) : name === "template";
    patch[name] = shelves[entered]?.[name] ?? (suits ? shared : undefined) ?? starts[name];
  }
  return { patch, shelves };
}
