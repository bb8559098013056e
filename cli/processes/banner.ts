import type { Configuration } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { originOf } from "@/lib/outbound/url";
import { VERSION } from "@/lib/version";
import { printable } from "../printable";
import type { Urls } from "./listen";

/** What a person needs at start-up: where to go, and where events will go. No log level hides it. */
export function printBanner({ local, lan }: Urls, setupPath: string | null, configuration: Configuration): void {
  const lanes = [...lanesOf(configuration)];
  const hosts = new Set(lanes.map(([, { url }]) => originOf(url)));
  const unchecked = lanes.filter(([, lane]) => [lane, ...lane.uses].some(({ target }) => !target.verify_tls));
  const lines = [
    `Tierhook ${VERSION} is running.`,
    `  On this machine  ${local}`,
    ...lan.map((url) => `  On your network  ${url}`),
    ...[...hosts].map((host) => `  Sends to         ${host}`),
    ...unchecked.map(([key]) => `  Warning: ${key} skips TLS checks.`),
  ];
  if (setupPath) {
    lines.push("", "Create the first admin at this link. It works once:");
    lines.push(...[local, ...lan].map((url) => `  ${url}${setupPath}`));
  }
  console.log(`\n${lines.map(printable).join("\n")}\n`);
}
