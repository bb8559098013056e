import type { RequestListener } from "node:http";
import type { Context } from "@/lib/base/context";
import { SECURITY_HEADERS } from "./security-headers";

/** Next gives a route no socket, so the address of its other end travels in this header. */
export const PEER_HEADER = "x-tierhook-peer";

/** Next bundles its own copy of every module, so a module's variable would not reach the pages. */
const KEY = Symbol.for("tierhook.context");
const holder = globalThis as { [KEY]?: Context };

/** The web process's context, for pages and next-auth. */
export function sharedContext(): Context {
  const ctx = holder[KEY];
  if (!ctx) throw new Error("The pages run inside the web process: start it with `tierhook serve` or `npm run dev`.");
  return ctx;
}

/** Starts the pages with what sign-in needs of the process, and of each request. */
export async function withSignIn(ctx: Context, startPages: () => Promise<RequestListener>): Promise<RequestListener> {
  holder[KEY] = ctx;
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
