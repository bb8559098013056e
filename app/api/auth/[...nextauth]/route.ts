import type { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { endSession } from "@/lib/access/sign-in";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import { problemFor } from "@/server/api/problem";
import { sharedContext } from "@/server/sign-in";
import { authOptions } from "../options";

/** next-auth has more, such as `_log`, through which anyone could write to the log. */
const POST_PATH = /^(signin\/oidc|callback\/credentials|session|signout)$/;
const GET_PATH = /^(providers|csrf|session|signin|signout|callback\/oidc|error)$/;
const BODY_LIMIT_BYTES = 16 * 1024;

async function handle(request: NextRequest, route: { params: Promise<{ nextauth: string[] }> }): Promise<Response> {
  const ctx = sharedContext();
  try {
    const path = (await route.params).nextauth.join("/");
    if (!(request.method === "POST" ? POST_PATH : GET_PATH).test(path)) throw notFound("such sign-in route");
    checkQuery(request.nextUrl.searchParams);
    if (request.method === "POST") checkForm(request.headers);
    let signedOut: string | undefined;
    const answer = await NextAuth(request, route, {
      ...authOptions(ctx, request.headers.get("x-forwarded-proto") === "https"),
      events: {
        signOut({ token }) {
          signedOut = token?.sub;
        },
      },
    });
    // Not in the event, where next-auth would swallow a failure, and drop the cookie of a session that lives on.
    if (signedOut) await endSession(ctx, signedOut);
    return answer;
  } catch (error) {
    const { body, ...init } = problemFor(error, ctx.log);
    return new Response(body, init);
  }
}

/** next-auth answers these with a 500. */
function checkQuery(query: URLSearchParams): void {
  if (query.getAll("error").some((error) => !/^\w*$/.test(error))) {
    throw invalid([{ path: "error", message: "Not an error's code." }]);
  }
  if (query.getAll("callbackUrl").some((url) => !/^(\/|https?:)/.test(url) || !URL.canParse(url, "http://host"))) {
    throw invalid([{ path: "callbackUrl", message: "Not a path or a web address." }]);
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
