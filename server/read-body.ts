import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { createUnzip } from "node:zlib";
import { type Context, perContext } from "@/lib/base/context";
import { decodeUtf8 } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { MAX_BYTES_IN_FLIGHT, ROOM_FOR_SMALL_BODIES, SMALL_BODY_BYTES } from "@/lib/ingest/limits";

/** A body of which less than this comes in this time has stalled. */
const STALL_BYTES = 10 * 1024;
const STALL_MS = 10_000;

/** Hears each size that the body has reached, and may throw. */
type Measure = (sizeBytes: number) => void;

const inFlightOf = perContext(() => ({ bytes: 0 }));

/** Counts what has come of a request's body against what a web process may hold, until `take` ends. `code` refuses it. */
export async function withRoom<Result>(
  ctx: Context,
  code: "too_many_requests" | "busy",
  take: (reserve: Measure) => Promise<Result>,
): Promise<Result> {
  const inFlight = inFlightOf(ctx);
  let reserved = 0;
  try {
    return await take((size) => {
      const room = MAX_BYTES_IN_FLIGHT + (size <= SMALL_BODY_BYTES ? ROOM_FOR_SMALL_BODIES : 0);
      if (inFlight.bytes - reserved + size > room) {
        const limit = `${room / 1024 / 1024} MiB`;
        throw new TierhookError(code, `Requests in flight are at the limit of ${limit}. Try again shortly.`);
      }
      inFlight.bytes += size - reserved;
      reserved = size;
    });
  } finally {
    inFlight.bytes -= reserved;
  }
}

export async function readText(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<string> {
  return decodeUtf8(await readBytes(request, limitBytes, reserve), "The body");
}

/**
 * The request's body. The limit and `reserve` apply to it as it is sent, and again as it is inflated.
 * A refusal comes at once; the rest of the body is then read and not kept, so that the client gets to see it.
 */
export async function readBytes(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<Buffer> {
  // Some programs put a charset in this header, so only the names of compressions count.
  const coding = /gzip|deflate|\bbr\b|zstd/.exec(request.headers["content-encoding"]?.toLowerCase() ?? "")?.[0];
  if (coding === "br" || coding === "zstd") {
    throw new TierhookError("malformed_body", `The body is compressed with ${coding}. Use gzip, or nothing.`);
  }
  // A declared length takes no room: the body may never come.
  refuseOver(limitBytes, Number(request.headers["content-length"] ?? 0));
  const bytes = await readStream(request, limitBytes, reserve);
  if (!coding) return bytes;
  const unzip = createUnzip().end(bytes);
  const broken = `The body is not whole ${coding}, as its Content-Encoding says.`;
  // The room for what was sent stays taken, also if it inflates to less.
  const reserveMore: Measure = (size) => reserve?.(Math.max(size, bytes.length));
  return readStream(unzip, limitBytes, reserveMore, broken).finally(() => unzip.destroy());
}

function refuseOver(limitBytes: number, size: number): void {
  if (size > limitBytes) {
    throw new TierhookError("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
  }
}

/** A body, a mail, or what a body inflates to. `broken` is the refusal for a stream that fails. */
export function readStream(
  stream: Readable,
  limitBytes: number,
  reserve?: Measure,
  broken = "The request ended before its body did.",
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let sizeAtLastProgress = 0;
    const timer = setTimeout(() => {
      fail(new TierhookError("body_stalled", "The body stalled: less than 10 KiB of it came in 10 seconds."));
    }, STALL_MS);

    function fail(refusal: unknown): void {
      clearTimeout(timer);
      stream.off("data", keep);
      chunks.length = 0;
      reject(refusal);
    }
    function keep(chunk: Buffer): void {
      try {
        size += chunk.length;
        refuseOver(limitBytes, size);
        reserve?.(size);
        chunks.push(chunk);
        if (size - sizeAtLastProgress < STALL_BYTES) return;
        sizeAtLastProgress = size;
        timer.refresh();
      } catch (refusal) {
        fail(refusal);
      }
    }
    const cutShort = (): void => fail(new TierhookError("malformed_body", broken));

    if (stream.destroyed) return cutShort();
    stream.on("data", keep).on("error", cutShort);
    stream.on("end", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks.splice(0)));
    });
  });
}
