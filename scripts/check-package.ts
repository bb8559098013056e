// Installs Tierhook outside the checkout, from a packed tarball and from this repository's last commit, and checks
// that each one installs quietly, serves its pages, styled, signs in, and delivers an event by HTTP, mail and MQTT.
// Name `tarball` or `git` to check only that one.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { VERSION } from "@/lib/base/version";
import { PACKAGE_ROOT } from "@/lib/install/package-root";
import { listenBroker } from "@/tests/support/broker";
import { listenMailServer } from "@/tests/support/mail-server";
import { createInstall, waitFor } from "@/tests/support/processes";
import { listenReceiver } from "@/tests/support/receiver";
import { visitor } from "@/tests/support/visitor";

// npm has a few lines of its own to say about install scripts and deprecated packages.
const MAX_WARNINGS = 10;

const scratch = mkdtempSync(join(tmpdir(), "tierhook-package-"));

const SOURCES: Record<string, () => string> = {
  tarball() {
    npm(PACKAGE_ROOT, "pack", "--pack-destination", scratch);
    return join(scratch, `tierhook-${VERSION}.tgz`);
  },
  git: () => `git+${pathToFileURL(PACKAGE_ROOT)}`,
};

function npm(cwd: string, ...args: string[]): void {
  const { status, stderr } = spawnSync("npm", [...args, "--loglevel=warn"], {
    cwd,
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  assert.equal(status, 0, stderr);
  const warnings = stderr.match(/^npm warn.*/gim) ?? [];
  for (const warning of warnings.slice(0, MAX_WARNINGS)) console.error(warning);
  assert.ok(warnings.length <= MAX_WARNINGS, `npm ${args[0]} printed ${warnings.length} lines of warnings`);
}

async function checkPages(url: string): Promise<void> {
  const html = await (await fetch(`${url}/login`)).text();
  assert.match(html, /type="password"/);
  const assets = [...html.matchAll(/"(\/_next\/static\/[^"\\]+)"/g)].map(([, path]) => fetch(url + path));
  const answers = await Promise.all(assets);
  for (const answer of answers) assert.equal(answer.status, 200, answer.url);
  const styles = answers.filter(({ headers }) => headers.get("content-type")?.startsWith("text/css"));
  assert.match((await Promise.all(styles.map((answer) => answer.text()))).join(), /\.flex\{display:flex\}/);
  assert.equal((await fetch(`${url}/api/auth/csrf`)).status, 200);
}

async function check(name: string, source: string): Promise<void> {
  const prefix = join(scratch, name);
  npm(scratch, "install", "--global", "--prefix", prefix, source);
  const admin = { TIERHOOK_ADMIN_EMAIL: "admin@example.com", TIERHOOK_ADMIN_PASSWORD: "a long password" };
  const install = await createInstall(admin, [join(prefix, "bin/tierhook")]);
  const [receiver, mail, broker] = await Promise.all([listenReceiver(), listenMailServer(), listenBroker()]);
  const email = ["--set", "format=email", "--set", "email.from=nas@example.com", "--set", "email.to=me@example.com"];
  try {
    await install.start("serve");
    await checkPages(install.url);
    const guest = visitor(install.url);
    await guest.signIn(admin.TIERHOOK_ADMIN_EMAIL, admin.TIERHOOK_ADMIN_PASSWORD);
    assert.equal((await guest.me()).role, "admin");
    for (const args of [
      ["webhook", "add", "hook", "--url", receiver.url, "--events", "*"],
      ["webhook", "add", "mail", "--url", mail.url, "--events", "*", ...email],
      ["webhook", "add", "bus", "--url", `${broker.url}/events`, "--events", "*"],
      ["emit", "sync.completed", "--id", name],
      ["backup", "backup.tar.gz"],
    ]) {
      const { code, stderr } = await install.run(args);
      assert.equal(code, 0, stderr);
    }
    await waitFor(() => receiver.ids().includes(name), "the delivery");
    await waitFor(() => mail.mails.length, "the mail");
    await waitFor(() => broker.published.length, "the MQTT message");
    console.log(`Installed from ${name}: the pages are styled, and an event was delivered by HTTP, mail and MQTT.`);
  } finally {
    await Promise.all([install.close(), receiver.close(), mail.close(), broker.close()]);
  }
}

try {
  for (const [name, source] of Object.entries(SOURCES)) {
    if (process.argv.length === 2 || process.argv.includes(name)) await check(name, source());
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
