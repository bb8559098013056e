import type { RequestListener } from "node:http";
import type { Context } from "@/lib/base/context";
import { SECURITY_HEADERS } from "./security-headers";
import { shareContext } from "./shared-context";

/** Next gives a route no socket, so the address of its other end travels in this header. */
export const PEER_HEADER = "x-tierhook-peer";

/** Starts the pages with what sign-in needs of the process, and of each request. */
export async function withSignIn(ctx: Context, startPages: () => Promise<RequestListener>): Promise<RequestListener> {
  shareContext(ctx);
  // Only so does next-auth take its origin from each request, which lets any host name work.
  process.env.AUTH_TRUST_HOST = "true";
  delete process.env.NEXTAUTH_URL;
  const pages = await startPages();

  return (request, response) => {
    const { headers } = request;
    headers[PEER_HEADER] = request.socket.remoteAddress;
    const host = firstHop(headers["x-forwarded-host"]) || headers.host;
    // next-auth takes anything but `http` for https, and throws on what is not a host.
    const protocol = firstHop(headers["x-forwarded-proto"]) === "https" ? "https" : "http";
    headers["x-forwarded-proto"] = protocol;
    headers["x-forwarded-host"] = URL.parse(`${protocol}://${host ?? ""}`)?.host ?? "localhost";
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    pages(request, response);
  };
}

/** Each proxy in a chain adds its own value. The first is what the browser used. */
export function firstHop(header: string | string[] | undefined): string | undefined {
  return header?.toString().split(",")[0]?.trim().toLowerCase();
}
