import type { RequestListener } from "node:http";
import { parse } from "hono/utils/cookie";
import { decode } from "next-auth/jwt";
import { actorOfSession } from "@/lib/access/sign-in";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { SECURITY_HEADERS } from "./answer";

/** Next gives a route no socket, so the address of its other end travels in this header. */
export const PEER_HEADER = "x-tierhook-peer";
/** Nor does it tell a layout which page was asked for, which is where to come back to after signing in. */
export const PATH_HEADER = "x-tierhook-path";

const NOT_A_PAGE = /^\/(api|_next\/static)\//;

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
    const { headers, url = "/" } = request;
    headers[PEER_HEADER] = request.socket.remoteAddress;
    // Next's router adds `_rsc` to the end of what it fetches.
    headers[PATH_HEADER] = url.replace(/[?&]_rsc(=[^&]*)?$/, "");
    const host = firstHop(headers["x-forwarded-host"]) || headers.host;
    // next-auth takes anything but `http` for https, and throws on what is not a host.
    const protocol = firstHop(headers["x-forwarded-proto"]) === "https" ? "https" : "http";
    headers["x-forwarded-proto"] = protocol;
    headers["x-forwarded-host"] = URL.parse(`${protocol}://${host ?? ""}`)?.host ?? "localhost";
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    if (!NOT_A_PAGE.test(url)) {
      // Next finds the nonce for its own scripts in the request's copy of the policy.
      headers["content-security-policy"] = pagePolicy();
      response.setHeader("content-security-policy", headers["content-security-policy"]);
    }
    pages(request, response);
  };
}

/** Only a page's own scripts run: those that carry this policy's nonce. */
function pagePolicy(): string {
  // React's development build rebuilds server stacks with eval.
  const evaluation = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'self'",
    `script-src 'nonce-${btoa(crypto.randomUUID())}' 'strict-dynamic'${evaluation}`,
    // Charts, menus and toasts place themselves with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Each proxy in a chain adds its own value. The first is what the browser used. */
export function firstHop(header: string | string[] | undefined): string | undefined {
  return header?.toString().split(",")[0]?.trim().toLowerCase();
}

export function sessionSecret(ctx: Context): string {
  return ctx.keyring.derive("sessions").toString("base64");
}

/**
 * Browsers share cookies among the ports of a host, so the name tells this installation from its neighbours.
 * The https name differs too: a page on plain http may not replace a Secure cookie.
 */
export function cookieName(ctx: Context, purpose: string, secure: boolean): string {
  return `${secure ? "__Host-" : ""}tierhook-${ctx.keyring.id}.${purpose}`;
}

/** Who is signed in, by a request's Cookie header. */
export async function actorOfCookies(ctx: Context, header: string | null | undefined): Promise<Actor | null> {
  const cookies = parse(header ?? "");
  const token = cookies[cookieName(ctx, "session", true)] ?? cookies[cookieName(ctx, "session", false)];
  const claims = await decode({ token, secret: sessionSecret(ctx) }).catch(() => null);
  return claims?.sub ? actorOfSession(ctx, claims.sub) : null;
}
