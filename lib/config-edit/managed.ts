import { readFile } from "node:fs/promises";
import type { Context } from "@/lib/base/context";
import { decodeUtf8 } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { type Actor, systemActor } from "@/lib/base/roles";
import { isTable } from "@/lib/base/text";
import type { Configuration } from "@/lib/config/configuration";
import { withBlocks, withEachTarget } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import { renamesIn, targetTablesIn } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { changeConfiguration } from "./change";
import { changedNamed, diffOfEdit } from "./diff";
import { recordReading } from "./managed-status";
import type { NamedKind } from "./named";
import type { Plan } from "./review";
import { SOURCES } from "./sources";
import { planFile } from "./toml/import";
import { type ConfigFile, readToml, refuseIfEmpty } from "./toml/read";
import { WATCHES } from "./watches";

const SETTING = "TIERHOOK_CONFIG_FILE";

/**
 * Makes the levels in TIERHOOK_CONFIG_FILE say what it says. A bad file changes nothing: its error is recorded for
 * the page, and thrown. A process without the setting leaves the managed levels alone.
 */
export async function loadManagedFile(ctx: Context): Promise<void> {
  const path = ctx.settings.TIERHOOK_CONFIG_FILE;
  if (!path) return;
  try {
    const file = readToml(decodeUtf8(await readFile(path).catch(unreadable), "The file"));
    const edit = await changeConfiguration(ctx, systemActor(SETTING), {
      action: "config.load",
      subject: path,
      mayReachManaged: true,
      renames: (configuration) => renamesIn(configuration, file.levels),
      plan: (configuration) => planManaged(configuration, file),
    });
    const { cautions, warnings } = await diffOfEdit(ctx, edit);
    for (const remark of [...cautions, ...warnings]) ctx.log.warn(remark);
    await recordReading(ctx, path, null);
  } catch (error) {
    if (!(error instanceof TierhookError)) throw error;
    const errors = error.details.errors ?? [];
    await recordReading(ctx, path, { message: error.message, errors });
    const message = `${SETTING} (${path}) was not loaded. ${forLog(error.message)}`;
    throw new TierhookError(error.code, message, {
      errors: errors.map((one) => ({ path: one.path, message: forLog(one.message) })),
    });
  }
}

/** The managed levels keep their blocks and can be edited again, until a process with the setting reads its file. */
export async function releaseManaged(ctx: Context, actor: Actor): Promise<{ released: Scope[] }> {
  const { before } = await changeConfiguration(ctx, actor, {
    action: "config.release",
    subject: SETTING,
    mayReachManaged: true,
    plan: (configuration) => ({ after: withOwned(configuration) }),
  });
  await ctx.db.sql("delete from managed_file");
  return { released: [...before.managed] };
}

function unreadable({ code }: NodeJS.ErrnoException): never {
  throw new TierhookError("invalid", `The file cannot be read (${code}). Check its path and permissions.`);
}

/** Liquid's errors quote the template, which may hold a credential. Admins get the whole error on the page. */
function forLog(message: string): string {
  return message.replace(/(Error on line \d+):.*/s, "$1 of the template.");
}

function planManaged(configuration: Configuration, file: ConfigFile): Plan {
  // A file that was cut short while it was written must not take every target away.
  const records = [...configuration.sources.values(), ...configuration.watches.values()];
  if (configuration.managed.size > 0 || records.some(({ managed }) => managed)) refuseIfEmpty(file);
  const dropped = [...configuration.managed].filter((scope) => !file.levels.has(scope));
  const emptied = dropped.map((scope) => [scope, { path: "", input: {} }] as const);
  const plan = planFile(configuration, { ...file, levels: new Map([...file.levels, ...emptied]) });
  const marked = [...file.levels].map(([scope, { input }]): [Scope, Block] => [
    scope,
    markSecretsInFile(plan.after.blocks.get(scope) ?? {}, input),
  ]);
  let after = withOwned(withBlocks(plan.after, marked), file);
  // A source or a watch that the file owned, and no longer has, is deleted.
  for (const { kind, was } of changedNamed(plan.after, after))
    if (was?.managed) after = kind.planDeletion(after, was).after;
  return { ...plan, after, unattended: true };
}

/** The file owns its levels, sources and watches, and no others. With no file, nothing is owned. */
function withOwned(configuration: Configuration, file?: ConfigFile): Configuration {
  const lists = [SOURCES, WATCHES].map((kind: NamedKind) => {
    const names = new Set(file?.tables.filter((table) => table.kind === kind).map(({ members }) => members.name));
    const marked = [...configuration[kind.list]].map(
      ([key, one]) => [key, { ...one, managed: names.has(kind.nameOf(one)) }] as const,
    );
    return [kind.list, new Map(marked)];
  });
  return { ...configuration, ...Object.fromEntries(lists), managed: new Set(file?.levels.keys()) };
}

function markSecretsInFile(block: Block, input: unknown): Block {
  const signatures = targetTablesIn(input).map(({ signature }) => signature);
  const inFile = new Set(signatures.filter(isTable).map(({ secret }) => secret));
  return withEachTarget(block, (target) => {
    if (!target.signature?.secret) return target;
    const { in_file: _, ...signature } = target.signature;
    return { ...target, signature: inFile.has(signature.secret) ? { ...signature, in_file: true } : signature };
  });
}
