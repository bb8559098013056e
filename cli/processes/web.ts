import { bootstrapAccess } from "@/lib/access/bootstrap";
import { issueLocalToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { printable } from "@/lib/base/encoding";
import { createLogger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { originOf } from "@/lib/base/url";
import { VERSION } from "@/lib/base/version";
import type { Configuration } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { flushTallies } from "@/lib/ingest/tallies";
import { startUpkeep } from "@/lib/install/upkeep";
import { noteServing } from "@/lib/queue/watches";
import { currentConfiguration } from "@/lib/routing/current";
import { createStandIn, createWebServer } from "@/server/http";
import { withSignIn } from "@/server/sign-in";
import { beginChildProcess, reportReady } from "./lifetime";
import { drain, listen, type Urls, urlsOf } from "./listen";
import { openContext, waitingForDatabase } from "./open-context";
import { startPages } from "./pages";

export async function runWeb(
  settings: Settings,
  { dev, restarted }: { dev: boolean; restarted?: boolean },
): Promise<void> {
  const lifetime = beginChildProcess(settings, "web");
  const { log } = lifetime;

  const standIn = createStandIn(settings, log);
  const address = await listen(standIn, settings.PORT, settings.TIERHOOK_HOST);
  const urls = urlsOf(address);

  const ctx = await waitingForDatabase(log, () => openContext(settings, log));
  const { setupPath, configuration } = await waitingForDatabase(log, async () => {
    // After a crash nobody is watching, and a bad file must not keep ingest down.
    await (restarted ? reload(ctx) : loadManagedFile(ctx));
    return { ...(await bootstrapAccess(ctx)), configuration: await currentConfiguration(ctx) };
  });
  lifetime.reload = () => void reload(ctx);
  startUpkeep(ctx);
  await waitingForDatabase(log, () => issueLocalToken(ctx, urls.local));
  // Before a ping can come in or a worker starts, the watches must know for how long none could.
  await waitingForDatabase(log, () => noteServing(ctx));

  const pages = await withSignIn(ctx, async () => startPages(dev, address.port, log));
  const server = createWebServer(ctx, pages);
  standIn.close();
  await listen(server, address.port, settings.TIERHOOK_HOST);
  const mailPort = settings.TIERHOOK_MAIL_PORT;
  const endMail = mailPort
    ? await (await import("@/server/mail")).listenForMail(ctx, mailPort, settings.TIERHOOK_HOST)
    : undefined;
  // In development, Next's socket for hot reloading never closes, and there is nothing to lose.
  if (!dev) lifetime.drain = () => Promise.all([drain(server), endMail?.()]).then(() => flushTallies(ctx));
  printBanner(urls, setupPath, configuration);
  reportReady();
}

async function reload(ctx: Context): Promise<void> {
  if (!ctx.settings.TIERHOOK_CONFIG_FILE) return;
  try {
    await waitingForDatabase(ctx.log, () => loadManagedFile(ctx));
    ctx.log.info("reloaded the configuration file");
  } catch (err) {
    ctx.log.error({ err }, "the configuration stays as it was");
  }
}

/** What a person needs at start-up: where to go, and where events will go. No log level hides it. */
function printBanner({ local, lan }: Urls, setupPath: string | null, configuration: Configuration): void {
  const lanes = [...lanesOf(configuration)];
  const hosts = new Set(lanes.map(([, { url }]) => originOf(url)));
  const unchecked = lanes.filter(([, lane]) => [lane, ...lane.uses].some(({ target }) => !target.verify_tls));
  // Words follow each link, so that it can be copied out of a line of JSON too.
  const lines = [
    `Tierhook ${VERSION} is running at ${local} on this machine.`,
    ...lan.map((url) => `It is at ${url} on your network.`),
    ...[...hosts].map((host) => `It sends to ${host}`),
    ...unchecked.map(([key]) => `Warning: ${key} skips TLS checks.`),
    ...(setupPath ? [local, ...lan].map((url) => `Open ${url}${setupPath} to create the first admin.`) : []),
  ];
  if (process.stdout.isTTY) {
    process.stdout.write(`\n${lines.map((line) => `  ${printable(line)}\n`).join("")}\n`);
    return;
  }
  const log = createLogger("info", "web");
  for (const line of lines) log.info(line);
}
