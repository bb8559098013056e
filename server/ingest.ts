import type { IncomingMessage, RequestListener } from "node:http";
import { holderOfToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { acceptEvents, gatherRequests } from "@/lib/ingest/accept";
import { MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import type { Receipt } from "@/lib/ingest/schemas";
import { recordRefusal, senderAddress } from "@/lib/ingest/tallies";
import { authorize, bearerToken } from "./api/authenticate";
import { problemFor } from "./api/problem";
import { withRoom } from "./in-flight";
import { readText } from "./read-body";
import { SECURITY_HEADERS } from "./security-headers";

/** `POST /api/events` on plain node:http: a router's request and response objects would cost more than the rest. */
export function createIngest(ctx: Context): RequestListener {
  async function take(request: IncomingMessage): Promise<Receipt> {
    await authorize(ctx, request, "ingest");
    return withRoom(ctx, "too_many_requests", async (reserve) => {
      const text = await readText(request, MAX_REQUEST_BYTES, reserve);
      await gatherRequests(ctx);
      const requestId = request.headers["x-request-id"] as string | undefined;
      return acceptEvents(ctx, parseEvents(text, Date.now(), requestId));
    });
  }

  return (request, response) => {
    const answer = (status: number, headers: Record<string, string>, body: string): void => {
      response
        .writeHead(status, { ...SECURITY_HEADERS, ...headers, "content-length": Buffer.byteLength(body) })
        .end(body);
    };
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";
    take(request).then(
      (receipt) => answer(202, { "content-type": "application/json" }, JSON.stringify(receipt)),
      async (error) => {
        const { status, headers, body } = problemFor(error, ctx.log);
        answer(status, headers, body);
        const { code, detail } = JSON.parse(body);
        const token = bearerToken(request);
        const holder = token ? await holderOfToken(ctx, token).catch(() => undefined) : undefined;
        recordRefusal(ctx, {
          code,
          token: holder?.name ?? null,
          address: senderAddress(peer, request.headers["x-forwarded-for"]),
          detail: code === "unauthenticated" && holder ? "This API token has been revoked." : detail,
        });
      },
    );
  };
}
