import { type ErrorCode, explainProxyAnswer, type FieldError, isGatewayFailure } from "@/lib/base/errors";
import {
  type AnswerOf,
  type Args,
  type InputOf,
  type Prepared,
  prepare,
  type RouteName,
  urlOf,
} from "@/server/api/client/calls";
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
    return this.code === "unreachable" || this.code === "database_unavailable" || this.code === "disk_full";
  }
}

/** A read that hangs must end, or the page would go on showing old figures as if they were fresh. */
const READ_TIMEOUT_MS = 10_000;

export interface Answer<Data> {
  data: Data;
  /** The body as it came, for JSON that parsing would damage. */
  text: string;
  etag: string | null;
}

/** Sends a request as the signed-in user. An answer that is not JSON comes as text. */
export async function send<Data>(request: Prepared<Data>, signal?: AbortSignal): Promise<Answer<Data>> {
  const { method, headers, body } = request;
  let response: Response;
  let text: string;
  try {
    response = await fetch(urlOf(request), {
      method,
      headers,
      body,
      cache: "no-store",
      signal: signal ?? (method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : undefined),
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
function unanswered(method: string, cause: string): ApiError {
  const doubt = method === "GET" ? "" : " It is not known whether this was done, so look before you try again.";
  return new ApiError({ code: "unreachable", detail: cause + doubt });
}

/** Calls a route, and gives the answer's body. */
export async function api<Name extends RouteName>(name: Name, ...input: Args<InputOf<Name>>): Promise<AnswerOf<Name>> {
  return (await send(prepare(name, ...input))).data;
}
