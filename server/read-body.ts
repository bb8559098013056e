import type { IncomingMessage } from "node:http";
import { createUnzip } from "node:zlib";
import { TierhookError } from "@/lib/base/errors";
import { decodeUtf8 } from "@/lib/base/utf8";

/** Hears each size that the body is known to reach, and may throw. */
type Measure = (sizeBytes: number) => void;

export async function readText(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<string> {
  return decodeUtf8(await readBytes(request, limitBytes, reserve), "The body");
}

/**
 * The request's body. The limit and `reserve` apply to it as it is sent, and again as it is inflated.
 * A refusal comes at once; the rest of the body is then read and not kept, so that the client gets to see it.
 */
export async function readBytes(request: IncomingMessage, limitBytes: number, reserve?: Measure): Promise<Buffer> {
  let largest = 0;
  function measure(size: number): void {
    if (size <= largest) return;
    largest = size;
    if (size > limitBytes) {
      throw new TierhookError("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
    }
    reserve?.(size);
  }

  // Some programs put a charset in this header, so only the names of compressions count.
  const coding = /gzip|deflate|\bbr\b|zstd/.exec(request.headers["content-encoding"]?.toLowerCase() ?? "")?.[0];
  if (coding === "br" || coding === "zstd") {
    throw new TierhookError("malformed_body", `The body is compressed with ${coding}. Use gzip, or nothing.`);
  }
  const bytes = await receive(request, measure);
  return coding ? inflate(bytes, coding, measure) : bytes;
}

function receive(request: IncomingMessage, measure: Measure): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;

    function keep(chunk: Buffer): void {
      try {
        size += chunk.length;
        measure(size);
        chunks.push(chunk);
      } catch (refusal) {
        request.off("data", keep);
        chunks.length = 0;
        reject(refusal);
      }
    }
    const cutShort = (): void => reject(new TierhookError("malformed_body", "The request ended before its body did."));

    if (request.destroyed) return cutShort();
    measure(Number(request.headers["content-length"] ?? 0));
    request.on("data", keep).on("error", cutShort);
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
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
