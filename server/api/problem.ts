import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import { ANSWER_HEADERS } from "../answer";

export const problemSchema = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe("Stable: this is what a program should look at."),
    detail: z.string().describe("The cause, for a person."),
    errors: z
      .array(z.object({ path: z.string(), message: z.string() }))
      .optional()
      .describe("On a 422."),
  })
  .meta({ id: "Problem", description: "RFC 9457 problem details." });

interface ProblemAnswer {
  status: number;
  headers: Record<string, string>;
  body: string;
  /** What the body says. */
  problem: { code: string; detail: string };
}

/** The RFC 9457 answer for anything that was thrown. Only a TierhookError's own words reach the client. */
export function problemFor(thrown: unknown, log: Logger): ProblemAnswer {
  const { status, code, message, details } = asRefusal(thrown, log);
  const headers: Record<string, string> = { ...ANSWER_HEADERS, "content-type": "application/problem+json" };
  if (status === 401) headers["www-authenticate"] = "Bearer";
  if (status === 405) headers.allow = (details.allow as string[]).join(", ");
  if (status === 408) headers.connection = "close";
  if (status === 429 || status === 503) headers["retry-after"] = String(details.retry_after_seconds ?? 2);
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message, ...details };
  return { status, headers, body: JSON.stringify(problem), problem };
}

function asRefusal(thrown: unknown, log: Logger): TierhookError {
  if (thrown instanceof TierhookError) return thrown;
  if (isDatabaseUnavailable(thrown)) {
    return new TierhookError("database_unavailable", "The database is not available. Try again shortly.");
  }
  log.error({ err: thrown }, "a request failed");
  return new TierhookError("internal", "Tierhook failed on this request. Its log has the cause.");
}
