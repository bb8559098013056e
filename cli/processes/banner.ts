import { createLogger } from "@/lib/base/log";
import { originOf } from "@/lib/base/url";
import { VERSION } from "@/lib/base/version";
import type { Configuration } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { printable } from "../printable";
import type { Urls } from "./listen";

/** What a person needs at start-up: where to go, and where events will go. No log level hides it. */
export function printBanner({ local, lan }: Urls, setupPath: string | null, configuration: Configuration): void {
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
