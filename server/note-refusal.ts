import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import { holderOfToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { recordRefusal } from "@/lib/ingest/tallies";
import { bearerToken } from "./api/authenticate";

/** Records who was refused, and why. `peer` is the address at the other end of the request's socket. */
export async function noteRefusal(
  ctx: Context,
  request: IncomingMessage,
  peer: string,
  { code, detail }: { code: string; detail: string },
): Promise<void> {
  const token = bearerToken(request);
  const holder = token ? await holderOfToken(ctx, token).catch(() => undefined) : undefined;
  const revoked = code === "unauthenticated" && holder;
  recordRefusal(ctx, {
    code,
    token: holder?.name ?? null,
    address: senderOf(peer, request.headers["x-forwarded-for"]),
    detail: revoked ? "This API token has been revoked." : detail,
  });
}

/** Anyone can write the header, so only a proxy on this machine is believed, and only in the hop that it added. */
export function senderOf(peer: string, forwardedFor: string | string[] = ""): string {
  if (!ipaddr.isValid(peer)) return peer;
  const direct = ipaddr.process(peer);
  const hop = String(forwardedFor).split(",").at(-1)?.trim() ?? "";
  const isForwarded = direct.range() === "loopback" && hop.length <= 45 && ipaddr.isValid(hop);
  return (isForwarded ? ipaddr.process(hop) : direct).toString();
}
