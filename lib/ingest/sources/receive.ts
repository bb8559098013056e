import { hash } from "node:crypto";
import { type Context, perContext } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { type Configuration, perConfiguration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import { SourceChanged } from "@/lib/queue/enqueue";
import { cachedRouting, currentConfiguration } from "@/lib/routing/current";
import { KINDS } from "@/lib/sources";
import { type Body, readBody } from "@/lib/sources/body";
import type { SourceAnswer, SourceRequest } from "@/lib/sources/kind";
import { readSecret } from "@/lib/transport/secrets";
import { acceptEvents, gatherRequests } from "../accept";
import { countReceipt, recordRefusal } from "../tallies";
import { eventsOf } from "./events";

/** Looked up by its hash, so that the time a look-up takes says nothing of a key. */
const digest = (key: string): string => hash("sha256", key, "base64");

/** The source that has or had each key, and until when that key works. */
const byKey = perConfiguration(({ sources }) => {
  const entries = [...sources.values()].flatMap((source) =>
    [{ key: source.key, until: Number.POSITIVE_INFINITY }, ...source.old_keys].flatMap(({ key, until }) =>
      // The mail port asks in lower case.
      [key, ...(source.kind === "mail" ? [key.toLowerCase()] : [])].map(
        (one) => [digest(one), { source, until }] as const,
      ),
    ),
  );
  return new Map(entries);
});

/** A request to `/in/<key>`, or a mail with the method `SMTP`. Its body is read only when the key is good. */
export interface Arrival extends Omit<SourceRequest, "bytes"> {
  key: string;
  readBytes(): Promise<Buffer>;
}

/** Turns a request into durable events, and gives the answer that its sender expects. */
export function receive(ctx: Context, arrival: Arrival): Promise<SourceAnswer> {
  let reading: Promise<[SourceRequest, Body]> | undefined;
  const read = async (): Promise<[SourceRequest, Body]> => {
    const bytes = await arrival.readBytes();
    await gatherRequests(ctx);
    return [{ ...arrival, bytes }, await readBody(bytes, arrival.header("content-type"))];
  };

  return withConfiguration(ctx, async (configuration) => {
    const source = admit(configuration, arrival);
    const kind = KINDS[source.kind];
    const reply = kind.inquiry?.(arrival);
    if (reply) return reply;
    const { methods: allow = ["POST", "PUT"] } = kind;
    if (arrival.method !== "SMTP" && !allow.includes(arrival.method)) {
      throw new TierhookError("method_not_allowed", `This source takes ${allow.join(", ")}.`, { allow });
    }
    reading ??= read();
    const [request, body] = await reading;
    refuseIfForged(source, request, body);
    const events = eventsOf(configuration, source, request, body);
    const receipt = await acceptEvents(ctx, events);
    countReceipt(ctx, source, receipt);
    return (events[0] && kind.answer?.(request, events[0])) ?? { status: 202, body: receipt };
  });
}

/** The source that takes mail for this key. It refuses as `receive` would. */
export function mailSource(ctx: Context, key: string): Promise<Source> {
  return withConfiguration(ctx, async (configuration) =>
    admit(configuration, { key, method: "SMTP", now: Date.now() }),
  );
}

/** Records a refusal, under the source that has or had the key. */
export function noteSourceRefusal(
  ctx: Context,
  key: string,
  address: string,
  { code, detail }: { code: string; detail: string },
): void {
  const configuration = cachedRouting(ctx)?.configuration;
  const source = configuration && byKey(configuration).get(digest(key))?.source;
  recordRefusal(ctx, { code, detail, address, token: null, source_id: source?.id });
}

/**
 * Goes by the cached configuration, since storing notices a source that has changed, and looks at the current one
 * before it refuses.
 */
async function withConfiguration<Result>(
  ctx: Context,
  use: (configuration: Configuration) => Promise<Result>,
): Promise<Result> {
  for (let configuration = cachedRouting(ctx)?.configuration ?? (await lookAgain(ctx)); ; ) {
    try {
      return await use(configuration);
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

function admit(configuration: Configuration, { key, method, now }: Pick<Arrival, "key" | "method" | "now">): Source {
  const found = byKey(configuration).get(digest(key));
  if (!found) throw new TierhookError("not_found", "No source has this address.");
  const { source, until } = found;
  if (now >= until)
    throw new TierhookError("not_found", "This address has been replaced. Give the sender the new one.");
  if (!source.enabled) throw new TierhookError("forbidden", "This source is switched off.");
  if (method === "SMTP" && source.kind !== "mail") throw new TierhookError("not_found", "This source takes no mail.");
  return source;
}

function refuseIfForged(source: Source, request: SourceRequest, body: Body): void {
  if (!source.secret && !source.secret_env) return;
  const fault = KINDS[source.kind].secret?.fault(request, secretOf(source), body);
  if (fault) throw new TierhookError("unauthenticated", fault);
}

function secretOf({ secret, secret_env }: Source): string {
  try {
    return readSecret(secret, secret_env);
  } catch {
    throw new TierhookError("secret_unavailable", "The variable that this source's secret_env names is not set.");
  }
}
