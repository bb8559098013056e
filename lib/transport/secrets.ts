import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { scrubFromLogs } from "@/lib/base/scrub";
import type { Settings } from "@/lib/base/settings";
import type { EffectiveTarget } from "@/lib/config/fields";
import { shared } from "./deadline";
import { OutboundError } from "./error-codes";

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const OWN_VARIABLE = /^(TIERHOOK_\w*|NEXTAUTH_\w*|DATABASE_URL|PORT|PG(PASSWORD|PASSFILE|USER|HOST|DATABASE|SSLKEY))$/i;

export function isOwnVariable(name: string): boolean {
  return OWN_VARIABLE.test(name);
}

/** A secret field's value, or else that of the variable in its `_env` twin. From here on it is kept out of the log. */
export function readSecret(value?: string, env?: string): string {
  const secret = value || secretInVariable(env);
  scrubFromLogs([secret]);
  return secret;
}

function secretInVariable(name?: string): string {
  if (!name) throw new OutboundError("secret_missing");
  if (!VARIABLE_NAME.test(name) || isOwnVariable(name)) throw new OutboundError("env_forbidden");
  const text = readVariable(name);
  if (!text) throw new OutboundError("env_missing");
  return text;
}

/** Without the line break that a file or `echo` left at its end. */
function readVariable(name: string): string {
  const text = process.env[name];
  return typeof text === "string" ? text.replace(/[\r\n]+$/, "") : "";
}

/** The variables that a target names, each with the path of its field. */
export function variablesOf(target: EffectiveTarget): { path: string; name: string }[] {
  const { url_env, auth, signature, client_cert } = target;
  const inGroups = Object.entries({ auth, signature, client_cert }).flatMap(([group, fields = {}]) =>
    Object.entries(fields)
      .filter(([field, name]) => field.endsWith("_env") && name !== undefined)
      .map(([field, name]) => ({ path: `${group}.${field}`, name: String(name) })),
  );
  return url_env === undefined ? inGroups : [{ path: "url_env", name: url_env }, ...inGroups];
}

/** The names of the variables, and the path of the key file, that this process cannot read for a target. */
export async function missingSecrets(target: EffectiveTarget, settings: Settings): Promise<string[]> {
  const missing = variablesOf(target)
    .map(({ name }) => name)
    .filter((name) => !readVariable(name));
  const keyFile = target.auth.mode === "jwt" && target.auth.key_file;
  if (keyFile) await readKeyFile(keyFile, settings.TIERHOOK_DATA_DIR).catch(() => missing.push(keyFile));
  return [...new Set(missing)];
}

const MAX_KEY_BYTES = 64 * 1024;

/** The file's bytes as Latin-1, so that a binary key survives, less a final line break. Checked at every read. */
export const readKeyFile = shared(async (path: string, dataDir: string): Promise<string> => {
  try {
    const real = await realpath(path);
    if (await leadsInto(real, dataDir)) throw new OutboundError("key_file_forbidden");
    // A pipe or a device would never end.
    const stats = await stat(real);
    const isKeySized = stats.isFile() && stats.size > 0 && stats.size <= MAX_KEY_BYTES;
    const key = isKeySized && (await readFile(real, "latin1")).replace(/\r?\n$/, "");
    if (key) {
      scrubFromLogs([key]);
      return key;
    }
  } catch (error) {
    if (error instanceof OutboundError) throw error;
  }
  throw new OutboundError("key_file_unreadable");
});

export const leadsInto = shared(
  async (path: string, directory: string): Promise<boolean> =>
    join(await followLinks(path), sep).startsWith(join(await followLinks(directory), sep)),
);

/** Follows links as far as the path exists. */
function followLinks(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () => (parent === path ? path : join(await followLinks(parent), basename(path))));
}
