import { z } from "zod";
import { invalid } from "@/lib/base/errors";
import { parseJson, validate } from "@/lib/base/validate";
import type { Route } from "./route";

/** Deeper than any request needs, and far from where a recursive reader runs out of stack. */
const DEEPEST = 100;

export function parseParams(route: Route, params: Record<string, string>): unknown {
  refuseUnstorable(params);
  return route.params && validate(route.params, params);
}

/** A misspelt filter that was ignored would make a list, or a replay, wider than was meant. */
export function parseQuery(route: Route, search: URLSearchParams): unknown {
  const known = fieldsOf(route.query);
  for (const name of search.keys()) {
    if (!known.includes(name)) {
      const offer = known.length > 0 ? `This route takes ${known.join(", ")}.` : "This route takes none.";
      throw invalid([{ path: name, message: `Not a query parameter here. ${offer}` }]);
    }
    if (search.getAll(name).length > 1) throw invalid([{ path: name, message: "Give it once." }]);
  }
  const query = Object.fromEntries(search);
  refuseUnstorable(query);
  return route.query && validate(route.query, query);
}

export function parseBody(route: Route, schema: z.ZodType, text: string): unknown {
  const body = route.bodyType ? text : parseJson(text, "The body");
  if (!route.anyText) refuseUnstorable(body);
  return route.checksBody ? body : validate(schema, body);
}

function fieldsOf(schema: z.core.$ZodType | undefined): string[] {
  if (schema instanceof z.ZodPipe) return fieldsOf(schema.in);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

/** What Postgres, UTF-8 or a plain object cannot hold is refused here, so that no handler meets it. */
function refuseUnstorable(value: unknown, path: string[] = []): void {
  const refuse = (message: string): never => {
    throw invalid([{ path: path.join("."), message }]);
  };
  if (typeof value === "string") {
    if (value.includes("\0")) refuse("Text may not hold a NUL character (\\u0000).");
    if (!value.isWellFormed()) refuse("Text may not hold half of a surrogate pair.");
  }
  if (typeof value !== "object" || value === null) return;
  if (path.length >= DEEPEST) refuse(`Nested more than ${DEEPEST} levels deep.`);
  for (const [key, member] of Object.entries(value)) {
    if (key === "__proto__") refuse("No member may be named __proto__.");
    refuseUnstorable(key, path);
    refuseUnstorable(member, [...path, key]);
  }
}
