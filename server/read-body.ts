import type { IncomingMessage } from "node:http";
import { TierhookError } from "@/lib/errors";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/**
 * The request's body as text. `reserve` hears each size that the body is known to reach, and may throw.
 * A refusal comes at once; the rest of the body is then read and not kept, so that the client gets to see it.
 */
export async function readText(
  request: IncomingMessage,
  limitBytes: number,
  reserve?: (sizeBytes: number) => void,
): Promise<string> {
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let expected = 0;
    let size = 0;

    function expect(atLeast: number): void {
      if (atLeast <= expected) return;
      expected = atLeast;
      if (expected > limitBytes) {
        throw new TierhookError("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
      }
      reserve?.(expected);
    }
    function keep(chunk: Buffer): void {
      try {
        size += chunk.length;
        expect(size);
        chunks.push(chunk);
      } catch (refusal) {
        request.off("data", keep);
        chunks.length = 0;
        reject(refusal);
      }
    }
    const cutShort = (): void => reject(new TierhookError("malformed_body", "The request ended before its body did."));

    if (request.destroyed) return cutShort();
    expect(Number(request.headers["content-length"] ?? 0));
    request.on("data", keep).on("error", cutShort);
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
  });
  try {
    return utf8.decode(bytes);
  } catch {
    throw new TierhookError("malformed_body", "The body is not valid UTF-8.");
  }
}
