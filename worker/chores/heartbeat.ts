import type { Context } from "@/lib/base/context";
import { isDiskExhausted } from "@/lib/base/disk";
import type { Settings } from "@/lib/base/settings";
import { originOf } from "@/lib/base/url";
import { allowsPrivateAddresses } from "@/lib/config/configuration";
import { standaloneTarget } from "@/lib/config/fields";
import { currentRouting } from "@/lib/routing/current";
import { partsOf, resolveHost, routeTo } from "@/lib/transport/dial";
import { egressPolicy, type PrivateAccess, privateAccess } from "@/lib/transport/egress";
import { explainFailure } from "@/lib/transport/explain-failure";
import { Connections } from "@/lib/transport/http/connections";
import { post } from "@/lib/transport/http/exchange";
import { listedHeaders, urlAuthorization } from "@/lib/transport/http/headers";
import { waysOut } from "@/lib/transport/http/proxy";
import { outcomeOfError } from "@/lib/transport/outcome";
import { prepareTls } from "@/lib/transport/tls";
import type { Services } from "../lane/services";

const TIMEOUT_MS = 8000;

/** Tells someone else's watch that Tierhook works. While it does not, the silence raises that watch's alarm. */
export async function sendHeartbeat({ ctx, leased }: Pick<Services, "ctx" | "leased">): Promise<void> {
  const url = ctx.settings.TIERHOOK_HEARTBEAT_URL;
  if (!url || !(await hasRoom(ctx))) return;
  const { configuration } = await currentRouting(ctx);
  // A lease is renewed by a write, so this also notices a database that can only be read.
  if (!leased()) return;
  const failure = await get(url, ctx.settings, privateAccess(allowsPrivateAddresses(configuration), true));
  if (failure) ctx.log.warn(`the heartbeat to ${originOf(url)} failed. ${failure}`);
}

/** The disk is asked too: when it is full, the database may be unable to note that it is. */
async function hasRoom({ db, settings }: Context): Promise<boolean> {
  if (!settings.DATABASE_URL && (await isDiskExhausted(settings.TIERHOOK_DATA_DIR))) return false;
  return (await db.sql("select from troubles where subject = 'disk' and state = 'full'")).length === 0;
}

/** A GET on a target's terms: the egress rules, the proxy, and no redirect. Gives what went wrong, if anything did. */
async function get(url: string, settings: Settings, access: PrivateAccess): Promise<string | undefined> {
  const target = standaloneTarget({ name: "heartbeat", url, events: [] });
  const destination = partsOf(url);
  const login = urlAuthorization(target, destination);
  const network = { policy: egressPolicy(settings), resolve: resolveHost };
  const connections = new Connections(network, waysOut(network, settings));
  try {
    const { status } = await post(connections, {
      route: routeTo(destination, access, prepareTls(target)()),
      method: "GET",
      headers: [...listedHeaders({}).flat(), ...(login ? ["Authorization", login] : [])],
      body: Buffer.alloc(0),
      deadline: performance.now() + TIMEOUT_MS,
    });
    return status < 300 ? undefined : `The answer was HTTP ${status}.`;
  } catch (error) {
    return explainFailure(outcomeOfError(error, target)).cause;
  } finally {
    connections.close();
  }
}
