import type { HttpBindings } from "@hono/node-server";
import { Hono, type Context as HonoContext } from "hono";
import type { Context } from "@/lib/context";
import { notFound, TierhookError } from "@/lib/errors";
import { validate } from "@/lib/validate";
import { readText } from "../read-body";
import { authorize } from "./authenticate";
import { problemFor } from "./problem";
import type { Route } from "./route";
import { routes } from "./routes";

type Env = { Bindings: HttpBindings };

const BODY_LIMIT_BYTES = 8 * 1024 * 1024;

/** Serves the route table. Every route passes through `answer`, which checks its role first. */
export function createApi(ctx: Context): Hono<Env> {
  const api = new Hono<Env>();
  for (const route of routes) {
    api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), (call) => answer(ctx, route, call));
  }
  api.all("*", ({ req }) => {
    throw notFound(`route ${req.method} ${req.path}`);
  });
  api.onError((error) => {
    const { body, ...init } = problemFor(error, ctx.log);
    return new Response(body, init);
  });
  return api;
}

async function answer(ctx: Context, route: Route, { req, env }: HonoContext<Env>): Promise<Response> {
  const actor = route.role === "open" ? null : await authorize(ctx, env.incoming, route.role);
  const responseHeaders = new Headers({ "cache-control": "no-store" });
  const result = await route.handle({
    ctx,
    actor,
    params: route.params && validate(route.params, req.param()),
    query: route.query && validate(route.query, req.query()),
    body: route.body && parseBody(route, route.body, await readText(env.incoming, BODY_LIMIT_BYTES)),
    headers: req.raw.headers,
    responseHeaders,
  });
  const init = { status: route.status ?? 200, headers: responseHeaders };
  if (route.status === 204) return new Response(null, init);
  responseHeaders.set("content-type", route.resultType ?? "application/json");
  return new Response(route.resultType ? (result as string) : JSON.stringify(result), init);
}

function parseBody(route: Route, schema: NonNullable<Route["body"]>, text: string): unknown {
  const body = route.bodyType ? text : parseJson(text);
  return route.checksBody ? body : validate(schema, body);
}

function parseJson(text: string): unknown {
  try {
    return text.trim() === "" ? undefined : JSON.parse(text);
  } catch {
    throw new TierhookError("malformed_body", "The body is not valid JSON.");
  }
}
