import { visit } from "jsonc-parser";
import { invalid, TierhookError } from "@/lib/base/errors";
import { jsonMistake } from "@/lib/base/validate";
import { MAX_EVENTS, MAX_NESTING } from "./limits";

/** An event's members, each as the JSON text that came in. */
export type MemberTexts = Map<string, string>;

interface SplitBody {
  isArray: boolean;
  events: MemberTexts[];
}

/**
 * Checks that a body is one event or an array of them, and cuts out the members named in `wanted`.
 * It builds no values, so nothing is damaged, and it stops at the first thing past a limit.
 */
export function splitBody(text: string, wanted: ReadonlySet<string>): SplitBody {
  const body: SplitBody = { isArray: false, events: [] };
  let members: MemberTexts;
  /** Counted from the event: 1 is directly inside it. */
  let depth = 0;
  let name = "";
  let start = 0;

  function refuse(index: number, message: string): never {
    throw invalid([{ path: body.isArray ? String(index) : "", message }]);
  }
  function refuseNonObject(): never {
    refuse(body.events.length, 'An event is a JSON object, such as {"event": "sync.completed"}.');
  }
  function enter(offset: number): void {
    if (depth === 1) start = offset;
    if (++depth > MAX_NESTING) {
      refuse(body.events.length - 1, `The event is nested deeper than the limit of ${MAX_NESTING} levels.`);
    }
  }
  function leave(offset: number): void {
    if (--depth === 1 && wanted.has(name)) members.set(name, text.slice(start, offset + 1));
  }

  visit(
    text,
    {
      onObjectBegin(offset) {
        if (depth === 0) {
          if (body.events.length === MAX_EVENTS) {
            throw invalid([{ path: "", message: "The array is over the limit of 1,000 events. Send it in parts." }]);
          }
          members = new Map();
          body.events.push(members);
        }
        enter(offset);
      },
      onArrayBegin(offset) {
        if (depth > 0) enter(offset);
        else if (body.isArray) refuseNonObject();
        else body.isArray = true;
      },
      onObjectProperty(property) {
        if (depth === 1) name = property;
      },
      onLiteralValue(_value, offset, length) {
        if (depth === 0) refuseNonObject();
        if (depth === 1 && wanted.has(name)) members.set(name, text.slice(offset, offset + length));
      },
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, offset, _length, line, column) {
        const isSecondEvent = depth === 0 && text[offset] === "{" && !body.isArray;
        const hint = isSecondEvent ? " Send several events as one JSON array." : "";
        throw new TierhookError(
          "malformed_body",
          `The body is not valid JSON: ${jsonMistake(code, line, column)}.${hint}`,
        );
      },
    },
    { disallowComments: true },
  );
  return body;
}
