import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { isTable } from "@/lib/base/text";
import {
  type Configuration,
  EMPTY_CONFIGURATION,
  isConfigured,
  isKnownType,
  labelOf,
} from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import { renamesIn, targetTablesIn } from "@/lib/config/rename";
import { resolutionOf } from "@/lib/config/resolve";
import { accountScope, pairScope } from "@/lib/events/scope";
import { URL_MASK } from "@/lib/payload/url-secrets";
import { signingSecrets } from "../blocks";
import { fewOf } from "../cautions";
import { changeConfiguration, shownOnce, type WriteOptions } from "../change";
import { diffOfEdit, diffSchema } from "../diff";
import { MOST_FAULTS } from "../faults";
import { namedIn } from "../named";
import { planBlocks } from "../parse-block";
import { editedPair } from "../records";
import { type Plan, refuseIfWrong, review } from "../review";
import { exportedParts } from "./export";
import { type ConfigFile, located, readToml, refuseIfEmpty } from "./read";

export const importResultSchema = diffSchema
  .extend({
    signing_secrets: signingSecrets.describe("Made by this import, by name or `<scope>|<name>`. Shown once."),
  })
  .meta({ id: "ImportResult" });
export type ImportResult = z.output<typeof importResultSchema>;

/** All of the file or none of it. A managed level may be in it, as long as it says the same as the managed file. */
export async function importToml(
  ctx: Context,
  actor: Actor,
  text: string,
  options: WriteOptions = {},
): Promise<ImportResult> {
  const file = readToml(text);
  refuseIfEmpty(file);
  const edit = await changeConfiguration(ctx, actor, {
    ...options,
    action: "config.import",
    subject: "the configuration",
    replaces: exportedParts,
    renames: (configuration) => renamesIn(configuration, file.levels),
    plan: (configuration) => planFile(configuration, file),
  });
  const diff = await diffOfEdit(ctx, edit);
  diff.cautions.unshift(...removedTargets(edit.renamed, edit.after, file));
  diff.warnings.push(...keptLevels(edit.after, file));
  return { ...diff, ...shownOnce(edit, "global") };
}

/** A file removes a target by not naming it, which is easy to overlook. */
function removedTargets(before: Configuration, after: Configuration, file: ConfigFile): string[] {
  return [...file.levels.keys()].flatMap((scope) => {
    const { outcomes } = resolutionOf(after, scope);
    const gone = (before.blocks.get(scope)?.targets ?? [])
      .filter(({ name, define }) => (define || scope === "global") && !outcomes.has(name))
      .map(({ name }) => `"${name}"`);
    return gone.length > 0 ? `This removes ${fewOf(gone)} at ${labelOf(before, scope)}: not in the file.` : [];
  });
}

/** Whoever deletes a level's last override from a file has deleted its table too, and the level then stays as it is. */
function keptLevels(after: Configuration, file: ConfigFile): string[] {
  const listed = [...file.accounts.map(accountScope), ...file.pairs.map(({ uid }) => pairScope(uid))];
  const kept = listed.filter((scope) => after.blocks.has(scope) && !file.levels.has(scope));
  if (kept.length === 0) return [];
  const names = fewOf(kept.map((scope) => labelOf(after, scope)));
  return [
    `The file has no webhooks table for ${names}, so what is set there stays. To remove it, write webhooks = {}.`,
  ];
}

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
  for (const { members } of file.tables) if (members.secret_set && !members.secret_env) members.secret ??= KEPT;
  const plan = review(EMPTY_CONFIGURATION, planFile(EMPTY_CONFIGURATION, file));
  refuseIfWrong(plan);
  return plan.after;
}

/** Adds the file's records, replaces those of the same name, and replaces the levels that have a `webhooks` table. */
export function planFile(stored: Configuration, file: ConfigFile): Plan {
  let configuration = addRecords(stored, file);
  const errors = [...file.errors];
  const warnings: string[] = [];
  for (const table of file.tables) {
    const { kind, members } = table;
    const plan = kind.planTable(configuration, namedIn(stored, kind).get(members.name), members);
    configuration = plan.after;
    errors.push(...located(table, plan.errors ?? []));
    warnings.push(...(plan.warnings ?? []));
  }
  const plan = planBlocks(addEventTypes(configuration, file), file.levels, true);
  return { ...plan, errors, warnings: warnings.concat(plan.warnings ?? []).slice(0, MOST_FAULTS) };
}

function addRecords(configuration: Configuration, file: ConfigFile): Configuration {
  const accounts = new Map(configuration.accounts);
  for (const account of file.accounts) {
    const scope = accountScope(account);
    const known = accounts.get(scope);
    if (known && isConfigured(configuration, scope, known)) continue;
    accounts.set(scope, { ...account, seq: 0, discovered: false });
  }

  const pairs = new Map(configuration.pairs);
  for (const { uid, ...fields } of file.pairs) {
    const known = pairs.get(uid);
    const saysTheSame = known && isDeepStrictEqual(known, { ...known, ...fields });
    if (saysTheSame && isConfigured(configuration, pairScope(uid), known)) continue;
    pairs.set(uid, editedPair(uid, known, fields));
  }
  return { ...configuration, accounts, pairs };
}

function addEventTypes(configuration: Configuration, file: ConfigFile): Configuration {
  const eventTypes = new Map(configuration.eventTypes);
  for (const type of file.eventTypes) {
    if (!isKnownType(configuration, type)) eventTypes.set(type, { type, description: "", discovered: false });
  }
  return { ...configuration, eventTypes };
}
