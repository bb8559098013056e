import { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor, Role } from "@/lib/base/roles";

export interface Call<Who, Params, Query, Body> {
  ctx: Context;
  actor: Who;
  params: Params;
  query: Query;
  body: Body;
  /** The request's headers. */
  headers: Headers;
  /** Headers to answer with, such as `ETag`. */
  responseHeaders: Headers;
}

export type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** What a route's path has in braces. */
export type ParamNames<Name> = Name extends `${string}{${infer Param}}${infer Rest}` ? Param | ParamNames<Rest> : never;

/** One REST operation. The server validates with it; the OpenAPI document and the clients' types are made from it. */
interface Operation<
  Access extends Role | "open" = Role | "open",
  Params extends z.ZodType = z.ZodType,
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
  BodyType extends string | undefined = string | undefined,
  Result extends z.ZodType = z.ZodType,
  ResultType extends string | undefined = string | undefined,
> {
  role: Access;
  summary: string;
  /** What the summary and the schemas leave unsaid, in Markdown. */
  description?: string;
  /** Only for a parameter of the path that is more than any text. */
  params?: Params;
  query?: Query;
  body?: Body;
  /** Set when the body is raw text of this media type, not JSON. */
  bodyType?: BodyType;
  /** Set when the handler checks the body against `body` itself, to word the refusal. It then gets it unparsed. */
  checksBody?: true;
  /** Set when the body carries an event's `data`, in which any JSON is welcome, `\u0000` and half an emoji too. */
  anyText?: true;
  /** Set when the write honours `If-Match`. */
  takesIfMatch?: true;
  /** Unless it is set: 200 with a `result`, and 204 without. */
  status?: 200 | 201 | 202 | 204;
  result?: Result;
  /** Set when the handler returns raw text of this media type. For JSON, `result` says what that text holds. */
  resultType?: ResultType;
  handle(
    call: Call<Access extends "open" ? null : Actor, z.output<Params>, z.output<Query>, z.output<Body>>,
  ): Promise<ResultType extends string ? string : z.output<Result>>;
}

/** What follows from a route's name. */
interface Address<Name> {
  name: Name;
  method: HttpMethod;
  path: string;
}

export type Route = Operation & Address<string>;
export type TaggedRoute = Route & { tag: string };

/**
 * `name` is the method and the path, in OpenAPI's form: `GET /api/pairs/{uid}`. The route keeps its exact types, for
 * its handler and for the clients. Annotating a list as `Route[]` would lose them.
 */
export function route<
  Name extends `${HttpMethod} /${string}`,
  Access extends Role | "open",
  Params extends z.ZodType = z.ZodType<Record<ParamNames<Name>, string>>,
  Query extends z.ZodType = z.ZodUndefined,
  Body extends z.ZodType = z.ZodUndefined,
  BodyType extends string | undefined = undefined,
  Result extends z.ZodType = z.ZodVoid,
  ResultType extends string | undefined = undefined,
>(
  name: Name,
  operation: Operation<Access, Params, Query, Body, BodyType, Result, ResultType>,
): typeof operation & Address<Name> {
  const [method, path] = name.split(" ") as [HttpMethod, string];
  const anyTexts = [...path.matchAll(/\{(\w+)\}/g)].map(([, param]) => [param, z.string()]);
  const params = z.object(Object.fromEntries(anyTexts)) as z.ZodType as Params;
  return { name, method, path, params, status: operation.result ? 200 : 204, ...operation };
}
