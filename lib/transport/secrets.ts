import { scrubFromLogs } from "@/lib/base/log";
import { rememberLast } from "@/lib/base/memoize";
import type { Settings } from "@/lib/base/settings";
import type { EffectiveTarget } from "@/lib/config/fields";
import { OutboundError } from "./error-codes";
import { readKeyFile } from "./key-file";

/** A secret field and its `_env` twin. */
export interface SecretSource {
  value?: string;
  env?: string;
}

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const OWN_VARIABLE = /^(TIERHOOK_\w*|NEXTAUTH_\w*|DATABASE_URL|PORT|PG(PASSWORD|PASSFILE|USER|HOST|DATABASE|SSLKEY))$/i;

export function isOwnVariable(name: string): boolean {
  return OWN_VARIABLE.test(name);
}

/** A getter for whatever is made from a secret. It reads the secret each time, and makes it again only on a change. */
export function fromSecret<T>(source: SecretSource, make: (secret: string) => T): () => T {
  const remembered = rememberLast((secret: string) => {
    scrubFromLogs([secret]);
    return make(secret);
  });
  return () => remembered(readSecret(source));
}

function readSecret({ value, env }: SecretSource): string {
  if (value) return value;
  if (!env) throw new OutboundError("secret_missing");
  if (!VARIABLE_NAME.test(env) || isOwnVariable(env)) throw new OutboundError("env_forbidden");
  const text = readVariable(env);
  if (!text) throw new OutboundError("env_missing");
  return text;
}

/** Without the line break that a file or `echo` left at its end. */
function readVariable(name: string): string {
  const text = process.env[name];
  return typeof text === "string" ? text.replace(/[\r\n]+$/, "") : "";
}

/** The variables that a target names, each with the path of its field. */
export function variablesOf({ auth, signature, client_cert }: EffectiveTarget): { path: string; name: string }[] {
  return Object.entries({ auth, signature, client_cert }).flatMap(([group, fields = {}]) =>
    Object.entries(fields)
      .filter(([field, name]) => field.endsWith("_env") && name !== undefined)
      .map(([field, name]) => ({ path: `${group}.${field}`, name: String(name) })),
  );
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
