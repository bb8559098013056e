import type { RequestListener } from "node:http";
import type { Context } from "@/lib/base/context";
import { ingestCounters } from "@/lib/ingest/counters";
import { MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import { recordRefusal } from "@/lib/ingest/refusals/record";
import { sourceWithKey } from "@/lib/ingest/sources/find";
import { receive } from "@/lib/ingest/sources/receive";
import { countRefusal } from "@/lib/ingest/sources/tallies";
import { cachedRouting } from "@/lib/routing/current";
import { KINDS } from "@/lib/sources";
import { problemFor } from "./api/problem";
import { withRoom } from "./in-flight";
import { senderOf } from "./note-refusal";
import { readBytes } from "./read-body";
import { SECURITY_HEADERS } from "./security-headers";

const ADDRESS = /^\/in\/([^/?]*)\/?([^?]*)\??(.*)$/s;
const HEADERS = { ...SECURITY_HEADERS, "cache-control": "no-store" };

/** `/in/<key>`, on plain node:http as ingest is. */
export function createSourceListener(ctx: Context): RequestListener {
  return (request, response) => {
    const { method = "", url = "", headers } = request;
    const [, key = "", rest = "", query] = ADDRESS.exec(url) ?? [];
    const header = (name: string): string => String(headers[name] ?? "");
    const now = Date.now();
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";
    const answer = (status: number, own: Record<string, string>, body: string): void => {
      const length = status !== 204 && { "content-length": Buffer.byteLength(body) };
      response.writeHead(status, { ...HEADERS, ...own, ...length }).end(body);
    };

    // Alertmanager tries again after a 503, and not after a 429.
    withRoom(ctx, "busy", (reserve) =>
      receive(ctx, {
        key,
        method,
        rest: rest.replace(/\/$/, ""),
        query: new URLSearchParams(query),
        header,
        now,
        readBytes: () => readBytes(request, MAX_REQUEST_BYTES, reserve),
      }),
    ).then(
      ({ source, receipt }) => {
        const own = KINDS[source.kind].answer;
        if (own) answer(own.status, { "content-type": "text/plain; charset=utf-8" }, own.text);
        else answer(202, { "content-type": "application/json" }, JSON.stringify(receipt));
      },
      (error) => {
        const problem = problemFor(error, ctx.log);
        // Some senders give their password only when they are asked for it in this way.
        if (problem.status === 401) problem.headers["www-authenticate"] = 'Basic realm="Tierhook"';
        answer(problem.status, problem.headers, problem.body);

        const configuration = cachedRouting(ctx)?.configuration;
        const source = configuration && sourceWithKey(configuration, key, now)?.source;
        const { code, detail } = JSON.parse(problem.body);
        const address = senderOf(peer, headers["x-forwarded-for"]);
        ingestCounters(ctx).refused++;
        if (source) countRefusal(ctx, source);
        recordRefusal(ctx, { code, detail, address, token: null, source_id: source?.id });
      },
    );
  };
}
