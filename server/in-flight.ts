import { type Context, perContext } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { MAX_BYTES_IN_FLIGHT, ROOM_FOR_SMALL_BODIES, SMALL_BODY_BYTES } from "@/lib/ingest/limits";

const inFlightOf = perContext(() => ({ bytes: 0 }));

/** Counts what has come of a request's body against what a web process may hold, until `take` ends. `code` refuses it. */
export async function withRoom<Result>(
  ctx: Context,
  code: "too_many_requests" | "busy",
  take: (reserve: (sizeBytes: number) => void) => Promise<Result>,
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
