import { isTable } from "@/lib/base/text";
import { type Configuration, EMPTY_CONFIGURATION } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import { URL_MASK } from "@/lib/payload/url-secrets";
import { refuseIfWrong, review } from "../review";
import { planFile } from "./plan";
import { readToml, targetTablesIn } from "./read";

/** Long enough for any kind of key. */
const KEPT = "kept".repeat(32);

/**
 * What a file would configure on its own, with no server. It is checked for all that needs no installation,
 * and is for explaining only: the secrets that an export marks as kept are not there.
 */
export function configurationFromToml(text: string): Configuration {
  const file = readToml(text);
  for (const target of [...file.levels.values()].flatMap(({ input }) => targetTablesIn(input))) {
    if (typeof target.url === "string") target.url = target.url.replaceAll(URL_MASK, "kept");
    for (const field of CREDENTIAL_FIELDS) {
      const credential = target[field];
      const name = isTable(credential) && secretNameOf(field, credential);
      if (name && credential[`${name}_set`] === true) credential[name] ??= KEPT;
    }
  }
  for (const source of file.sources) if (source.secret_set && !source.secret_env) source.secret ??= KEPT;
  const plan = review(EMPTY_CONFIGURATION, planFile(EMPTY_CONFIGURATION, file));
  refuseIfWrong(plan);
  return plan.after;
}
