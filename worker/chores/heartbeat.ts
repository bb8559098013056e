import { randomUUID } from "node:crypto";
import type { Context } from "@/lib/base/context";
import { isDiskExhausted } from "@/lib/base/disk";
import type { Settings } from "@/lib/base/settings";
import { originOf } from "@/lib/base/url";
import { allowsPrivateAddresses } from "@/lib/config/configuration";
import { standaloneTarget } from "@/lib/config/fields";
import { currentRouting } from "@/lib/routing/current";
import { explainFailure } from "@/lib/transport/explain-failure";
import { createSender } from "@/lib/transport/sender";
import type { Services } from "../lane/services";

const TIMEOUT_SECONDS = 8;

/** Tells someone else's watch that Tierhook works. While it does not, the silence raises that watch's alarm. */
export async function sendHeartbeat({ ctx, leased }: Pick<Services, "ctx" | "leased">): Promise<void> {
  const url = ctx.settings.TIERHOOK_HEARTBEAT_URL;
  if (!url || !(await hasRoom(ctx))) return;
  const { configuration } = await currentRouting(ctx);
  // A lease is renewed by a write, so this also notices a database that can only be read.
  if (!leased()) return;
  const failure = await get(url, ctx.settings, allowsPrivateAddresses(configuration));
  if (failure) ctx.log.warn(`the heartbeat to ${originOf(url)} failed. ${failure}`);
}

/** The disk is asked too: when it is full, the database may be unable to note that it is. */
async function hasRoom({ db, settings }: Context): Promise<boolean> {
  if (!settings.DATABASE_URL && (await isDiskExhausted(settings.TIERHOOK_DATA_DIR))) return false;
  return (await db.sql("select from troubles where subject = 'disk' and state = 'full'")).length === 0;
}

/** A GET on a target's terms: the egress rules, the proxy, and no redirect. Gives what went wrong, if anything did. */
async function get(url: string, settings: Settings, allowPrivateAddresses: boolean): Promise<string | undefined> {
  const terms = { timeout_seconds: TIMEOUT_SECONDS, allow_private_network: true };
  const target = standaloneTarget({ name: "heartbeat", url, events: [], ...terms });
  const request = { url, method: "GET", contentType: "text/plain", body: "" } as const;
  const sender = createSender(settings);
  const outcome = await sender.send(target, request, { id: randomUUID(), now: Date.now(), allowPrivateAddresses });
  await sender.close();
  if (outcome.delivered) return undefined;
  return outcome.status ? `The answer was HTTP ${outcome.status}.` : explainFailure(outcome).cause;
}
