import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { createUnzip } from "node:zlib";
import { TierhookError } from "@/lib/base/errors";
import { decodeUtf8 } from "@/lib/base/utf8";

/** A body of which less than this comes in this time has stalled. */
const STALL_BYTES = 10 * 1024;
const STALL_MS = 10_000;

/** Hears each size that the body has reached, and may throw. */
type Measure = (sizeBytes: number) => void;

export async function readText(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<string> {
  return decodeUtf8(await readBytes(request, limitBytes, reserve), "The body");
}

/**
 * The request's body. The limit and `reserve` apply to it as it is sent, and again as it is inflated.
 * A refusal comes at once; the rest of the body is then read and not kept, so that the client gets to see it.
 */
export async function readBytes(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<Buffer> {
  const measure = within(limitBytes, reserve);
  // Some programs put a charset in this header, so only the names of compressions count.
  const coding = /gzip|deflate|\bbr\b|zstd/.exec(request.headers["content-encoding"]?.toLowerCase() ?? "")?.[0];
  if (coding === "br" || coding === "zstd") {
    throw new TierhookError("malformed_body", `The body is compressed with ${coding}. Use gzip, or nothing.`);
  }
  // A declared length takes no room: the body may never come.
  refuseOver(limitBytes, Number(request.headers["content-length"] ?? 0));
  const bytes = await receive(request, measure);
  return coding ? inflate(bytes, coding, measure) : bytes;
}

/** A mail, under the same limits as a body. */
export function readStream(stream: Readable, limitBytes: number, reserve: Measure): Promise<Buffer> {
  return receive(stream, within(limitBytes, reserve));
}

function within(limitBytes: number, reserve?: Measure): Measure {
  let largest = 0;
  return (size) => {
    if (size <= largest) return;
    largest = size;
    refuseOver(limitBytes, size);
    reserve?.(size);
  };
}

function refuseOver(limitBytes: number, size: number): void {
  if (size > limitBytes) {
    throw new TierhookError("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
  }
}

function receive(request: Readable, measure: Measure): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let sizeAtLastProgress = 0;
    const timer = setTimeout(() => {
      fail(new TierhookError("body_stalled", "The body stalled: less than 10 KiB of it came in 10 seconds."));
    }, STALL_MS);

    function fail(refusal: unknown): void {
      clearTimeout(timer);
      request.off("data", keep);
      chunks.length = 0;
      reject(refusal);
    }
    function keep(chunk: Buffer): void {
      try {
        size += chunk.length;
        measure(size);
        chunks.push(chunk);
        if (size - sizeAtLastProgress < STALL_BYTES) return;
        sizeAtLastProgress = size;
        timer.refresh();
      } catch (refusal) {
        fail(refusal);
      }
    }
    const cutShort = (): void => fail(new TierhookError("malformed_body", "The request ended before its body did."));

    if (request.destroyed) return cutShort();
    request.on("data", keep).on("error", cutShort);
    request.on("end", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks.splice(0)));
    });
  });
}

async function inflate(bytes: Buffer, coding: string, measure: Measure): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of createUnzip().end(bytes)) {
      size += chunk.length;
      measure(size);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof TierhookError) throw error;
    throw new TierhookError("malformed_body", `The body is not whole ${coding}, as its Content-Encoding says.`);
  }
  return Buffer.concat(chunks);
}
