import { type Context, perContext } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import { SourceChanged } from "@/lib/queue/enqueue";
import { cachedRouting, currentConfiguration } from "@/lib/routing/current";
import { KINDS } from "@/lib/sources";
import { type Body, readBody } from "@/lib/sources/body";
import type { SourceRequest } from "@/lib/sources/kind";
import { fromSecret } from "@/lib/transport/secrets";
import { acceptEvents, gatherRequests } from "../accept";
import type { Receipt } from "../schemas";
import { eventsOf } from "./events";
import { sourceWithKey } from "./find";
import { countReceipt } from "./tallies";

/** A request to `/in/<key>`. Its body is read only when the key is good. */
export interface Arrival extends Omit<SourceRequest, "bytes"> {
  key: string;
  readBytes(): Promise<Buffer>;
}

/**
 * Turns a request into durable events. It goes by the cached configuration, since storing notices a source that has
 * changed, and looks at the current one before it refuses.
 */
export async function receive(ctx: Context, arrival: Arrival): Promise<{ source: Source; receipt: Receipt }> {
  let reading: Promise<[SourceRequest, Body]> | undefined;
  const read = async (): Promise<[SourceRequest, Body]> => {
    const bytes = await arrival.readBytes();
    await gatherRequests(ctx);
    return [{ ...arrival, bytes }, await readBody(bytes, arrival.header("content-type"))];
  };

  for (let configuration = cachedRouting(ctx)?.configuration ?? (await lookAgain(ctx)); ; ) {
    try {
      const source = admit(configuration, arrival);
      reading ??= read();
      const [request, body] = await reading;
      refuseIfForged(source, request, body);
      const receipt = await acceptEvents(ctx, eventsOf(configuration, source, request, body));
      countReceipt(ctx, source, receipt);
      return { source, receipt };
    } catch (error) {
      const mayBeOutdated = error instanceof TierhookError && BY_CONFIGURATION.includes(error.code);
      if (!mayBeOutdated && !(error instanceof SourceChanged)) throw error;
      const current = await lookAgain(ctx);
      if (mayBeOutdated && current === configuration) throw error;
      configuration = current;
    }
  }
}

const BY_CONFIGURATION = ["not_found", "forbidden", "method_not_allowed", "unauthenticated", "secret_unavailable"];

const looksOf = perContext((): { running?: Promise<unknown>; next?: Promise<Configuration> } => ({}));

/** Requests that ask during one look share the next, so a flood of bad keys takes one connection. */
function lookAgain(ctx: Context): Promise<Configuration> {
  const looks = looksOf(ctx);
  looks.next ??= Promise.allSettled([looks.running]).then(() => {
    const look = currentConfiguration(ctx);
    Object.assign(looks, { running: look, next: undefined });
    return look;
  });
  return looks.next;
}

function admit(configuration: Configuration, { key, method, now }: Arrival): Source {
  const found = sourceWithKey(configuration, key, now);
  if (!found) throw new TierhookError("not_found", "No source has this address.");
  if (!found.works)
    throw new TierhookError("not_found", "This address has been replaced. Give the sender the new one.");
  const { source } = found;
  if (!source.enabled) throw new TierhookError("forbidden", "This source is switched off.");
  const { methods: allow = ["POST", "PUT"] } = KINDS[source.kind];
  if (allow.includes(method)) return source;
  throw new TierhookError("method_not_allowed", `This source takes ${allow.join(", ")}.`, { allow });
}

function refuseIfForged(source: Source, request: SourceRequest, body: Body): void {
  if (!source.secret && !source.secret_env) return;
  const fault = KINDS[source.kind].secret?.fault(request, secretOf(source), body);
  if (fault) throw new TierhookError("unauthenticated", fault);
}

function secretOf({ secret, secret_env }: Source): string {
  try {
    return fromSecret({ value: secret, env: secret_env }, String)();
  } catch {
    throw new TierhookError("secret_unavailable", "The variable that this source's secret_env names is not set.");
  }
}
