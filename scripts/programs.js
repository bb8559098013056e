// Installs the programs that are named, with the system's package manager, when the machine has none.
// `node scripts/programs.js database` wants PostgreSQL only if no DATABASE_URL is set.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { findServers } from "../lib/install/postgres/binaries.js";
import { installPackages } from "./install.js";

const MANAGERS = [
  {
    name: "apt-get",
    install: "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends",
    postgres: "postgresql",
    // Ubuntu has no headless shell.
    chromium: "fonts-liberation chromium-headless-shell || apt-get install -y fonts-liberation chromium",
    mosquitto: "mosquitto mosquitto-clients",
    alertmanager: "prometheus-alertmanager",
  },
  { name: "dnf", install: "dnf install -y", postgres: "postgresql-server", chromium: "chromium" },
  { name: "pacman", install: "pacman -S --needed --noconfirm", postgres: "postgresql", chromium: "chromium" },
  { name: "apk", install: "apk add", postgres: "postgresql", chromium: "chromium" },
  { name: "brew", install: "brew install", postgres: "postgresql@17", chromium: "--cask chromium" },
];

const file = existsSync(".env") ? await readEnvFile().catch(({ message }) => giveUp(message)) : {};
const setting = (/** @type {string} */ name) => process.env[name] || file[name];
const onPath = (/** @type {string} */ name) =>
  spawnSync("sh", ["-c", `PATH=$PATH:/usr/sbin; command -v ${name}`]).status === 0;

const hasPostgres = () => Boolean(setting("TIERHOOK_PG_BIN")) || findServers(undefined).length > 0;
const NEEDS = {
  postgres: { title: "PostgreSQL 14 or later", key: "postgres", isMet: hasPostgres },
  database: { title: "PostgreSQL 14 or later", key: "postgres", isMet: () => setting("DATABASE_URL") || hasPostgres() },
  promtool: { title: "promtool", key: "prometheus", isMet: () => onPath("promtool") },
  alertmanager: {
    title: "Alertmanager",
    key: "alertmanager",
    isMet: () => ["prometheus-alertmanager", "alertmanager"].some(onPath),
  },
  mosquitto: { title: "Mosquitto", key: "mosquitto", isMet: () => ["mosquitto", "mosquitto_pub"].every(onPath) },
  chromium: {
    title: "Chromium",
    key: "chromium",
    isMet: () => ["chromium-headless-shell", "chromium", "chromium-browser"].some(onPath),
  },
};

/** @returns {Promise<Record<string, string>>} */
async function readEnvFile() {
  // The reader needs a package, and the build would install them next anyway.
  installPackages();
  const { parseEnvFile } = await import("../cli/env-file.js");
  const bytes = readFileSync(".env");
  if (bytes.includes(0)) giveUp("The file .env is in UTF-16. It must be UTF-8.");
  return parseEnvFile(new TextDecoder().decode(bytes));
}

/**
 * @param {string} message
 * @returns {never}
 */
function giveUp(message) {
  console.error(message);
  process.exit(1);
}

for (const need of process.argv.slice(2)) {
  // Any other program is in the package of its own name.
  const { title, key, isMet } = NEEDS[need] ?? { title: need, key: need, isMet: () => onPath(need) };
  if (isMet()) continue;
  const manager = MANAGERS.find(({ name }) => onPath(name));
  if (!manager) giveUp(`${title} is missing. Install it with this system's package manager, then try again.`);

  const install = `${manager.install} ${manager[key] ?? key}`;
  const needsSudo = process.getuid() !== 0 && manager.name !== "brew";
  const command = needsSudo ? `sudo sh -c '${install}'` : install;
  console.error(`${title} is missing. Installing it with:\n  ${command}`);
  // With nobody there to type a password, sudo must fail instead of waiting.
  spawnSync(process.stdin.isTTY ? command : command.replace(/^sudo/, "sudo -n"), {
    shell: true,
    stdio: ["inherit", 2, 2],
  });
  if (!isMet()) giveUp(`${title} is still missing. Run this, then try again:\n  ${command}`);
}
