import type { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { notFound, TierhookError } from "@/lib/errors";
import { problemFor } from "@/server/api/problem";
import { sharedContext } from "@/server/shared-context";
import { authOptions } from "../options";

/** next-auth has more, such as `_log`, through which anyone could write to the log. */
const ACTIONS = ["providers", "csrf", "session", "signin", "signout", "callback", "error"];
const BODY_LIMIT_BYTES = 16 * 1024;

async function handle(request: NextRequest, route: { params: Promise<{ nextauth: string[] }> }): Promise<Response> {
  const ctx = sharedContext();
  try {
    const [action = ""] = (await route.params).nextauth;
    if (!ACTIONS.includes(action)) throw notFound("such sign-in route");
    if (request.method === "POST") checkForm(request.headers);
    return await NextAuth(request, route, authOptions(ctx, request.headers.get("x-forwarded-proto") === "https"));
  } catch (error) {
    const { body, ...init } = problemFor(error, ctx.log);
    return new Response(body, init);
  }
}

/** next-auth reads a body of any size, and throws on broken JSON. Its own client sends small forms. */
function checkForm(headers: Headers): void {
  if (headers.has("transfer-encoding") || Number(headers.get("content-length")) > BODY_LIMIT_BYTES) {
    throw new TierhookError("too_large", "A sign-in form has a Content-Length of at most 16 KiB.");
  }
  if (headers.get("content-type")?.includes("json")) {
    throw new TierhookError("malformed_body", "Send the form as application/x-www-form-urlencoded.");
  }
}

export { handle as GET, handle as POST };
