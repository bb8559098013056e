import type { z } from "zod";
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

/** One REST operation. The server validates with it; the OpenAPI document and the clients' types are made from it. */
export interface Route<
  Method extends HttpMethod = HttpMethod,
  Path extends string = string,
  Access extends Role | "open" = Role | "open",
  Params extends z.ZodType = z.ZodType,
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
  BodyType extends string | undefined = string | undefined,
  Result extends z.ZodType = z.ZodType,
  ResultType extends string | undefined = string | undefined,
> {
  method: Method;
  /** In OpenAPI's form: `/api/pairs/{uid}`. */
  path: Path;
  role: Access;
  tag: string;
  summary: string;
  /** What the summary and the schemas leave unsaid, in Markdown. */
  description?: string;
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
  /** 200 unless set. */
  status?: 201 | 202 | 204;
  result?: Result;
  /** Set when the handler returns raw text of this media type. For JSON, `result` says what that text holds. */
  resultType?: ResultType;
  handle(
    call: Call<Access extends "open" ? null : Actor, z.output<Params>, z.output<Query>, z.output<Body>>,
  ): Promise<ResultType extends string ? string : z.output<Result>>;
}

/** Keeps a route's exact types for its handler and for the clients. Annotating a list as `Route[]` would lose them. */
export function defineRoute<
  Method extends HttpMethod,
  Path extends string,
  Access extends Role | "open",
  Params extends z.ZodType = z.ZodUndefined,
  Query extends z.ZodType = z.ZodUndefined,
  Body extends z.ZodType = z.ZodUndefined,
  BodyType extends string | undefined = undefined,
  Result extends z.ZodType = z.ZodVoid,
  ResultType extends string | undefined = undefined,
>(route: Route<Method, Path, Access, Params, Query, Body, BodyType, Result, ResultType>): typeof route {
  return route;
}
