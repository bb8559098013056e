import { Context, defaultOperators, EchoTag, type Emitter, filters, Liquid, type Value } from "liquidjs";
import type { StoredEvent } from "@/lib/events/event";
import { levelOf } from "@/lib/events/level";
import { WORDING } from "@/lib/events/wording";
import { Escaped, Printed } from "./escaping";
import { defineLazily, JsonText, readObject, sizeIfWide, writeJson, writeText } from "./values";

const chargeTo = (context: Context) => (length: number) => context.memoryLimit.use(length);

function print(value: unknown, context: Context): Printed {
  return new Printed(value, writeText(value, chargeTo(context)));
}

/** Prints as `{{ }}` does. Liquid's own `echo` first makes plain text of JSON and of what is escaped already. */
class Echo extends EchoTag {
  override *render(context: Context, emitter: Emitter): Generator<unknown, void, unknown> {
    for (const argument of this.arguments()) emitter.write(print(yield (argument as Value).value(context), context));
  }
}

/** Liquid lists an object's keys to compare it with `empty` or `blank`. A wide one is neither, and equals only itself. */
function comparing(operator: "==" | "!=") {
  const usual = defaultOperators[operator] as (left: unknown, right: unknown, context: Context) => boolean;
  return (left: unknown, right: unknown, context: Context): boolean =>
    sizeIfWide(left) || sizeIfWide(right) ? (left === right) === (operator === "==") : usual(left, right, context);
}

export const liquid = new Liquid({
  operators: { ...defaultOperators, "==": comparing("=="), "!=": comparing("!=") },
  // An empty map takes the place of the file system.
  templates: {},
  strictFilters: true,
  ownPropertyOnly: true,
  timezoneOffset: 0,
  locale: "en-US",
  parseLimit: 65_536,
  renderLimit: 500,
  memoryLimit: 5_000_000,
  outputEscape(this: { context: Context }, value: unknown) {
    // Only EscapingWriter knows where the value lands, so it does the escaping.
    return print(value, this.context) as unknown as string;
  },
});

/** Under the names of both envelope versions, so that neither has to be looked up. */
export function eventVariables(event: StoredEvent): Record<string, unknown> {
  const { type, event_id, occurred_at, correlation_id } = event;
  const variables = { event: type, event_id, occurred_at, correlation_id, type, id: event_id, timestamp: occurred_at };
  for (const part of ["source", "scope", "data"] as const) defineLazily(variables, part, () => readObject(event[part]));
  for (const name of WORDING) defineLazily(variables, name, () => (name === "level" ? levelOf(event) : event[name]));
  return variables;
}

export const EVENT_VARIABLES = Object.keys(eventVariables({} as StoredEvent));

/** What conditions and templates are run in. */
export class EventContext extends Context {
  constructor(variables: object, renderLimit?: number) {
    super(variables, liquid.options, { sync: true, renderLimit }, { liquid });
  }

  override readProperty(...[object, key]: Parameters<Context["readProperty"]>): unknown {
    const size = key === "size" && sizeIfWide(object);
    return size && !Object.hasOwn(object, "size") ? size : super.readProperty(object, key);
  }
}

// The first four read files; the others write values without escaping them.
for (const name of ["include", "render", "layout", "block", "cycle", "tablerow"]) delete liquid.tags[name];
liquid.registerTag("echo", Echo);
for (const name of ["json", "jsonify", "inspect"]) {
  liquid.registerFilter(name, function (value: unknown) {
    return new JsonText(writeJson(value, chargeTo(this.context)));
  });
}

const ESCAPING_FILTERS = { escape: "markup", escape_once: "markup", xml_escape: "markup", url_encode: "form" } as const;
for (const [name, syntax] of Object.entries(ESCAPING_FILTERS)) {
  const original = filters[name] as (value: unknown) => string;
  liquid.registerFilter(name, function (value: unknown) {
    return new Escaped(original.call(this, value), syntax);
  });
}

/** What a list item counts as, in characters. */
const ITEM_WEIGHT = 25;

/** Liquid's limits do not look inside one filter's work, and a list that holds another many times over is vast. */
function refuseVastLists(values: unknown[], context: Context, weight = 0): number {
  for (const value of values) {
    weight += ITEM_WEIGHT + (typeof value === "string" ? value.length : 0);
    context.memoryLimit.check(weight);
    if (Array.isArray(value)) weight = refuseVastLists(value, context, weight);
  }
  return weight;
}

for (const [name, filter] of Object.entries(liquid.filters)) {
  if (typeof filter !== "function") continue;
  liquid.registerFilter(name, function (value: unknown, ...rest: unknown[]) {
    refuseVastLists([value, ...rest], this.context);
    return filter.call(this, value, ...rest);
  });
}
