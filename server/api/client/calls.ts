// This folder runs in the browser and in the CLI, so it takes nothing but types from the server.
import type { z } from "zod";
import type { HttpMethod, ParamNames } from "../route";
import type { TableRoute } from "../routes";

type Table = { [One in TableRoute as One["name"]]: Required<One> };

/** A route's method and path, such as `GET /api/pairs/{uid}`. */
export type RouteName = keyof Table;

export type AnswerOf<Name extends RouteName> = z.output<Table[Name]["result"]>;
export type BodyOf<Name extends RouteName> = z.input<Table[Name]["body"]>;
export type QueryOf<Name extends RouteName> = Query<z.input<Table[Name]["query"]>, z.output<Table[Name]["query"]>>;

/** A query travels as text, but a caller gives a number or a boolean where the server reads one. */
type Query<Sent, Read> = {
  [Key in keyof Sent]: NonNullable<Read[Key & keyof Read]> extends number | boolean
    ? Read[Key & keyof Read]
    : Sent[Key];
};

type ParamsOf<Name> = [ParamNames<Name>] extends [never] ? undefined : Record<ParamNames<Name>, string>;

/** A member that may be left out when nothing in it is required. */
type Member<Key extends string, Value> = undefined extends Value
  ? { [_ in Key]?: Value }
  : Record<never, never> extends Value
    ? { [_ in Key]?: Value }
    : { [_ in Key]: Value };

export type InputOf<Name extends RouteName> = Member<"params", ParamsOf<Name>> &
  Member<"query", QueryOf<Name>> &
  (Table[Name]["bodyType"] extends undefined ? Member<"body", BodyOf<Name>> : TextBody<Table[Name]["bodyType"]>) & {
    /** The ETag that was read. The write fails with the code `stale` if someone saved since. */
    ifMatch?: string | null;
  };

type TextBody<Type> = { body: string; bodyType: Type };

/** The argument after a route's name, which may be left out when nothing in it is required. */
export type Args<Input> = Record<never, never> extends Input ? [input?: Input] : [input: Input];

export type QueryValues = Record<string, string | number | boolean | null | undefined>;

/** A request that is ready to be sent by either client. */
export interface Prepared<Answer = unknown> {
  method: HttpMethod;
  path: string;
  query?: QueryValues;
  headers?: Record<string, string>;
  body?: string;
  /** Never set. It carries the answer's type to whoever sends the request. */
  answer?: Answer;
}

interface AnyInput {
  params?: Record<string, string>;
  query?: QueryValues;
  body?: unknown;
  bodyType?: string;
  ifMatch?: string | null;
}

export function prepare<Name extends RouteName>(name: Name, ...[input]: Args<InputOf<Name>>): Prepared<AnswerOf<Name>> {
  const { params = {}, query, body, bodyType, ifMatch } = (input ?? {}) as AnyInput;
  const [method, template] = name.split(" ") as [HttpMethod, string];
  return {
    method,
    path: template.replace(/\{(\w+)\}/g, (_whole, param: string) => encodeURIComponent(params[param] ?? "")),
    query,
    headers: {
      ...(body !== undefined && { "content-type": bodyType ?? "application/json" }),
      ...(ifMatch && { "if-match": ifMatch }),
    },
    body: bodyType ? String(body) : JSON.stringify(body),
  };
}

/** An empty value is sent all the same: the server refuses an empty filter, which must not turn into "everything". */
export function urlOf({ path, query = {} }: Pick<Prepared, "path" | "query">): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}
