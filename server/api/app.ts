import type { HttpBindings } from "@hono/node-server";
import { Hono, type Context as HonoContext } from "hono";
import { type Context, contextUntil } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { diskFull, NO_DATABASE } from "@/lib/base/disk";
import { notFound, TierhookError } from "@/lib/base/errors";
import { roomOf } from "@/lib/base/room";
import { isTable } from "@/lib/base/text";
import { ANSWER_HEADERS } from "../answer";
import { readText } from "../read-body";
import { authorize } from "./authenticate";
import { parseBody, parseParams, parseQuery } from "./input";
import { problemFor } from "./problem";
import type { Route } from "./route";
import { routes } from "./routes";

type Env = { Bindings: HttpBindings };

const BODY_LIMIT_BYTES = 8 * 1024 * 1024;
/** Anyone can send to an open route. */
const OPEN_BODY_LIMIT_BYTES = 1024 * 1024;

/** Serves the route table. Every route passes through `answer`, which checks its role first. */
export function createApi(ctx: Context): Hono<Env> {
  const api = new Hono<Env>();
  for (const route of routes) {
    api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), (call) => answer(ctx, route, call));
  }
  api.notFound(({ req }) => {
    const allow = [...new Set(routes.map(({ method }) => method))].filter(
      (method) => api.router.match(method, req.path)[0].length > 0,
    );
    const refusal =
      allow.length === 0
        ? notFound("such route. GET /api/openapi.json lists them all")
        : new TierhookError("method_not_allowed", `This route takes ${allow.join(", ")}.`, { allow });
    return refuse(ctx, refusal);
  });
  api.onError((error) => refuse(ctx, error));
  return api;
}

async function answer(ctx: Context, route: Route, { req, env }: HonoContext<Env>): Promise<Response> {
  const actor = route.role === "open" ? null : await authorize(ctx, env.incoming, route.role);
  const limit = actor ? BODY_LIMIT_BYTES : OPEN_BODY_LIMIT_BYTES;
  const responseHeaders = new Headers(ANSWER_HEADERS);
  const params = parseParams(route, req.param());
  const query = parseQuery(route, new URL(req.url).searchParams);
  const body = route.body && parseBody(route, route.body, await readText(env.incoming, limit));
  const result = await route.handle({
    ctx: onlyReads(route, query, body) ? contextUntil(ctx, req.raw.signal) : ctx,
    actor,
    params,
    query,
    body,
    headers: req.raw.headers,
    responseHeaders,
  });
  const init = { status: route.status, headers: responseHeaders };
  if (route.status === 204) return new Response(null, init);
  responseHeaders.set("content-type", route.resultType ?? "application/json");
  return new Response(route.resultType ? (result as string) : JSON.stringify(result), init);
}

/** A read is of no use once its client has gone. A write goes on to its end. */
function onlyReads({ method, path }: Route, ...inputs: unknown[]): boolean {
  const isDryRun = inputs.some((input) => isTable(input) && input.dry_run === true);
  return method === "GET" || isDryRun || path.startsWith("/api/previews/");
}

function refuse(ctx: Context, error: unknown): Response {
  const isForWantOfRoom = roomOf(ctx).takes === "none" && isDatabaseUnavailable(error);
  const { body, ...init } = problemFor(isForWantOfRoom ? diskFull(NO_DATABASE) : error, ctx.log);
  return new Response(body, init);
}
