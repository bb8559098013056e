import type { ErrorCode, FieldError } from "@/lib/base/errors";
import { explainProxyAnswer, isGatewayFailure } from "@/lib/base/proxy-answer";
import { noteServerDate } from "./clock";

interface Problem extends Record<string, unknown> {
  code: ErrorCode | "unreachable" | "proxy";
  detail: string;
  errors?: FieldError[];
}

/** A refusal from the REST API, or the failure to reach it. Its message is fit to show. */
export class ApiError extends Error {
  readonly code: Problem["code"];
  readonly errors: FieldError[];

  constructor(readonly problem: Problem) {
    super(problem.detail);
    this.code = problem.code;
    this.errors = problem.errors ?? [];
  }

  /** Whether the server or its database is away, as opposed to this one request being wrong. */
  get isOutage(): boolean {
    return this.code === "unreachable" || this.code === "database_unavailable";
  }
}

/** A read that hangs must end, or the page would go on showing old figures as if they were fresh. */
const READ_TIMEOUT_MS = 10_000;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

interface Options {
  /** The ETag that was read; the write fails with the code `stale` if someone saved since. */
  ifMatch?: string | null;
  /** Sends the body as it is, under this media type, and not as JSON. */
  contentType?: string;
}

export interface Answer<Data> {
  data: Data;
  /** The body as it came, for JSON that parsing would damage. */
  text: string;
  etag: string | null;
}

/** Calls the REST API as the signed-in user. An answer that is not JSON comes as text. */
export async function request<Data>(
  method: Method,
  path: string,
  body?: unknown,
  options: Options = {},
): Promise<Answer<Data>> {
  const headers = new Headers();
  if (body !== undefined) headers.set("content-type", options.contentType ?? "application/json");
  if (options.ifMatch) headers.set("if-match", options.ifMatch);

  let response: Response;
  let text: string;
  try {
    response = await fetch(path, {
      method,
      headers,
      body: options.contentType ? String(body) : JSON.stringify(body),
      cache: "no-store",
      signal: method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : undefined,
    });
    text = await response.text();
  } catch {
    throw unanswered(method, "Tierhook cannot be reached. Check that it is running.");
  }
  noteServerDate(response.headers.get("date"));

  const { ok, status } = response;
  const type = response.headers.get("content-type") ?? "";
  if (type.startsWith("application/problem+json")) throw new ApiError(JSON.parse(text));
  if (isGatewayFailure(status)) throw unanswered(method, explainProxyAnswer(status));
  // A page in place of an answer is a proxy's own, such as the one on which it asks for a password.
  if (!ok || type.startsWith("text/html")) throw new ApiError({ code: "proxy", detail: explainProxyAnswer(status) });
  const isJson = type.includes("json") && text !== "";
  return { data: isJson ? JSON.parse(text) : text, text, etag: response.headers.get("etag") };
}

/** It may be only the answer that was lost, so a write is not said to have failed. */
function unanswered(method: Method, cause: string): ApiError {
  const doubt = method === "GET" ? "" : " It is not known whether this was done, so look before you try again.";
  return new ApiError({ code: "unreachable", detail: cause + doubt });
}

/** `request`, for callers that want only the answer's body. */
export async function api<Data = void>(method: Method, path: string, body?: unknown, options?: Options): Promise<Data> {
  return (await request<Data>(method, path, body, options)).data;
}

/** Adds a query string, leaving out what is null, undefined or empty. */
export function withQuery(path: string, query: Record<string, string | number | boolean | null | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length === 0
    ? path
    : `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}
