import { z } from "zod";
import type { IncomingEvent } from "@/lib/events/event";
import type { EventLevel } from "@/lib/events/wording";
import type { Body } from "./body";

/** A request to a source's address. */
export interface SourceRequest {
  method: string;
  /** What follows the key in the path, without slashes around it. */
  rest: string;
  query: URLSearchParams;
  /** By its name in lower case. Empty if absent. */
  header(name: string): string;
  bytes: Buffer;
  /** In epoch milliseconds. */
  now: number;
}

/** One event, as a kind understood it. Any member may hold whatever the sender wrote: ingest keeps what it can use. */
export interface SenderEvent {
  /** The sender's own type. `message` if absent. */
  type?: string;
  /** The sender's id of this delivery. */
  id?: string;
  /** The JSON text of an object, if the event is not the whole body. */
  data?: string;
  title?: string;
  message?: string;
  /** Absent if the sender states none. */
  level?: EventLevel;
  link?: string;
  /** The alert, monitor or workflow that it is about, the same from its start to its end. */
  about?: string;
  /** For news that ends a problem: the level that it counts as for `min_level`, which is the problem's if there was one. */
  ends?: EventLevel;
}

/** An answer in the form that a sender expects. A body that is not text is sent as JSON. */
export interface SourceAnswer {
  status: number;
  headers?: Record<string, string>;
  body?: string | object;
}

/** How the lines to paste call curl: silent unless it fails, and trying again while Tierhook is away. */
export const CURL = "curl -fsS -m 10 --retry 5 -o /dev/null";

/** One thing to do in the sender. */
export const stepSchema = z.object({
  text: z.string(),
  paste: z
    .string()
    .optional()
    .describe(
      "To copy into the sender. `{address}` stands for the source's whole address, and `{host}`, `{port}` and `{key}` for its parts.",
    ),
});

/** All that Tierhook knows of one kind of sender. */
export interface SourceKind {
  label: string;
  /** For the manual and the page, in Markdown: where an event's type and its id come from. */
  describes: { type: string; id?: string };
  /** How to set up each of the programs that it is for, by the program's name. */
  setup: Record<string, z.output<typeof stepSchema>[]>;
  /** Its senders write what they like, so a message that states no level may be bad news. */
  freeText?: true;
  /** POST and PUT unless set. */
  methods?: string[];
  /** For a sender that does not take 202 and a receipt for success. */
  answer?(request: SourceRequest, event: IncomingEvent): SourceAnswer;
  /** Answers a request that asks about the address and brings no event. Gives nothing for any other. */
  inquiry?(request: Omit<SourceRequest, "bytes">): SourceAnswer | undefined;
  /** Absent if the sender can prove nothing but that it has the key. */
  secret?: {
    /** What is checked, in Markdown. */
    checks: string;
    /** Why the request is not from someone who has the secret, if it is not. It must quote nothing of the request. */
    fault(request: SourceRequest, secret: string, body: Body): string | undefined;
  };
  /** Gives none for a shape that it does not know, which is then read as `generic` reads it. */
  read(request: SourceRequest, body: Body, sourceName: string): SenderEvent[];
}
