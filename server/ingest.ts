import type { IncomingMessage, RequestListener } from "node:http";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { acceptEvents } from "@/lib/ingest/accept";
import { ingestCounters } from "@/lib/ingest/counters";
import { MAX_BYTES_IN_FLIGHT, MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import type { Receipt } from "@/lib/ingest/schemas";
import { authorize } from "./api/authenticate";
import { problemFor } from "./api/problem";
import { noteRefusal } from "./note-refusal";
import { readText } from "./read-body";
import { SECURITY_HEADERS } from "./security-headers";

/** `POST /api/events` on plain node:http: a router's request and response objects would cost more than the rest. */
export function createIngest(ctx: Context): RequestListener {
  let bytesInFlight = 0;

  async function take(request: IncomingMessage): Promise<Receipt> {
    await authorize(ctx, request, "ingest");
    let reserved = 0;
    try {
      const text = await readText(request, MAX_REQUEST_BYTES, (size) => {
        if (bytesInFlight - reserved + size > MAX_BYTES_IN_FLIGHT) throw tooBusy();
        bytesInFlight += size - reserved;
        reserved = size;
      });
      const requestId = request.headers["x-request-id"] as string | undefined;
      return await acceptEvents(ctx, parseEvents(text, Date.now(), requestId));
    } finally {
      bytesInFlight -= reserved;
    }
  }

  return (request, response) => {
    const answer = (status: number, headers: Record<string, string>, body: string): void => {
      response
        .writeHead(status, { ...SECURITY_HEADERS, ...headers, "content-length": Buffer.byteLength(body) })
        .end(body);
    };
    // Read now: a socket that has closed no longer says it.
    const address = request.socket.remoteAddress ?? "";
    take(request).then(
      (receipt) => answer(202, { "content-type": "application/json" }, JSON.stringify(receipt)),
      (error) => {
        ingestCounters(ctx).refused++;
        const { status, headers, body } = problemFor(error, ctx.log);
        answer(status, headers, body);
        void noteRefusal(ctx, request, address, JSON.parse(body));
      },
    );
  };
}

function tooBusy(): TierhookError {
  const limit = `${MAX_BYTES_IN_FLIGHT / 1024 / 1024} MiB`;
  return new TierhookError("too_many_requests", `Requests in flight are at the limit of ${limit}. Try again shortly.`);
}
