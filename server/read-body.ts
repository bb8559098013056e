import type { IncomingMessage } from "node:http";
import { TierhookError } from "@/lib/errors";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The request's body as text. Past the limit it is refused at once, and the rest is not kept. */
export function readText(request: IncomingMessage, limitBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const tooLarge = (): void =>
      reject(new TierhookError("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`));
    if (Number(request.headers["content-length"]) > limitBytes) return tooLarge();

    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitBytes) return chunks.push(chunk);
      chunks.length = 0;
      tooLarge();
    });
    request.on("error", () => reject(new TierhookError("malformed_body", "The request ended before its body did.")));
    request.on("end", () => {
      try {
        resolve(utf8.decode(Buffer.concat(chunks)));
      } catch {
        reject(new TierhookError("malformed_body", "The body is not valid UTF-8."));
      }
    });
  });
}
