// The target form imports every format, so they use no package and nothing of Node's.
import type { Message } from "../messages/message";
import type { RenderedRequest } from "../request";

/** Everything that Tierhook knows about one value of a target's `format`. */
export interface Format {
  label: string;
  /**
   * `events`: whole events for a program, and the only kind that can go in a batch. `message`: words for a person.
   * `template`: whatever the target's own template makes.
   */
  sends: "events" | "message" | "template";
  /** The form's choices that lead to this format. The first is the usual one. */
  presets: [Preset, ...Preset[]];
  /**
   * The credential in the service's URLs, where that is not a password or a parameter such as `token`, which are secret
   * in any URL. `part` matches it alone, or `URL_MASK` in its place, and has the flag `g`. `knownBy` recognises the
   * service's URLs on a target of another format, such as a template.
   */
  secret?: { part: RegExp; knownBy: RegExp };
  /** The longest text that the service takes. */
  limit?: { most: number; unit: "bytes" | "characters" };
  /**
   * How fast the service takes requests, where that is fixed. Targets on one host share the pace, unless `per` gives
   * different values for them. Its value may hold a secret.
   */
  pace?: { perSecond: number; burst?: number; per?(target: { url: string; auth?: object }): unknown };
  /** Where the service takes no POST. */
  method?: "PUT";
  /** What the service's answers mean, by a code that is stored in their place. The first that fits counts. */
  failures?: Record<string, ServiceFailure>;
  /** The seconds that the service asks to be left alone, where it has its own way to say so. */
  waitAfter?(answer: ServiceAnswer): number | undefined;
  /** Why a target cannot be saved with this format and URL. */
  urlProblem?(url: string): string | undefined;
  /**
   * The request that carries a message, for a format that `sends` one. Throws `RenderError`.
   * `sendId` is for a service that drops repeats: the same on each retry of this message, and new on a replay.
   */
  render?(url: string, message: Message, sendId: string): RenderedRequest;
}

type Service = Omit<Format, "sends" | "presets"> &
  Required<Pick<Format, "render">> &
  Omit<Preset, "template" | "receiver">;

/** A service for people is a format, and that format's one preset. */
export function service({ label, description, url_example, url_hint, questions, shows, ...rest }: Service): Format {
  const preset = { label, description, url_example, url_hint, questions, shows };
  return { ...rest, label, sends: "message", presets: [preset] };
}

export interface Preset {
  label: string;
  description: string;
  /** For the URL box's placeholder, previews and the manual. */
  url_example: string;
  /** Where to find the URL. */
  url_hint: string;
  /** The template that a new target starts with. */
  template?: string;
  /** For a receiver that shares its format with others: how its URLs look, and why a 2xx from it proves little. */
  receiver?: { url: RegExp; doubt?: string };
  /** What the form asks in place of the URL. */
  questions?: Questions;
  /** Fields that the form shows beside the URL, with their usual controls, and what each starts as: `auth`, say. */
  shows?: Record<string, unknown>;
}

export type Answers = Record<string, string>;

interface Questions {
  ask: Record<string, Question>;
  /** The URL and any other fields. It is called while the answers are typed, so any of them may be empty. */
  write(answers: Answers): { url: string } & Record<string, unknown>;
  /** The answers that give this target. Undefined if none do, and then the form shows the URL itself. */
  read(target: { url: string } & Record<string, unknown>): Answers | undefined;
}

export interface Question {
  label: string;
  /** Where to find the answer. */
  hint?: string;
  example?: string;
  /** Hidden while it is typed. */
  secret?: true;
  optional?: true;
  /** Makes it a choice: the words for each value. The first is the usual one. */
  choices?: Record<string, string>;
  /** The path of the field that it goes into, where that is not `url`. That field's errors show here. */
  path?: string;
}

/** What a service answered. A format may look at it; nothing of it but the status is ever stored, logged or shown. */
export interface ServiceAnswer {
  /** Where the request went. */
  url: string;
  status: number;
  /** By names in lower case. */
  headers: Record<string, string>;
  text: string;
  /** The body's members, if it is a JSON object. */
  json: Record<string, unknown>;
  /** Epoch milliseconds. */
  now: number;
}

/** An answer that says what is wrong, in Tierhook's own words. It may have any status, also a 2xx. */
interface ServiceFailure {
  is(answer: ServiceAnswer): boolean;
  cause: string;
  next_step: string;
  /** Without it, the status and the target's `retry_on` decide. */
  retry?: boolean;
  /** Keeps it from opening the breaker, whose probes would send the message again. */
  sparesBreaker?: true;
}

/** A number of seconds from an answer, if it is one. */
export function secondsIn(value: unknown): number | undefined {
  const seconds = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof seconds === "number" && seconds >= 0 ? seconds : undefined;
}

export const JSON_TYPE = "application/json";

export function jsonRequest(url: string, body: object): RenderedRequest {
  return { url, contentType: JSON_TYPE, body: JSON.stringify(body) };
}
