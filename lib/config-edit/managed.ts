import { readFile } from "node:fs/promises";
import type { Context } from "@/lib/base/context";
import { decodeUtf8 } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { type Actor, systemActor } from "@/lib/base/roles";
import { isTable } from "@/lib/base/text";
import type { Configuration } from "@/lib/config/configuration";
import { withBlocks, withEachTarget } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import type { Scope } from "@/lib/events/scope";
import { cautionsOf, warningsOf } from "./cautions";
import { changeConfiguration } from "./change";
import { recordReading } from "./managed-status";
import { withManagedTables, withOwnedTables } from "./named";
import { keepingEgressRule } from "./parse-block";
import { renamesIn } from "./rename";
import type { Plan } from "./review";
import { planFile } from "./toml/import";
import { type ConfigFile, readToml, refuseIfEmpty, targetTablesIn } from "./toml/read";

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
    const { renamed, after, warnings = [] } = edit;
    const cautions = await cautionsOf(ctx.db.sql, renamed, after);
    for (const remark of [...warnings, ...cautions, ...warningsOf(renamed, after)]) ctx.log.warn(remark);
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
    plan: (configuration) => ({ after: { ...withOwnedTables(configuration, []), managed: new Set() } }),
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
  const plan = planFile(configuration, file);
  const blocks = new Map<Scope, Block>(
    [...configuration.managed].map((scope) => [scope, keepingEgressRule(configuration.blocks.get(scope), {})]),
  );
  for (const [scope, { input }] of file.levels) {
    blocks.set(scope, markSecretsInFile(plan.after.blocks.get(scope) ?? {}, input));
  }
  // From the stored blocks, so that one which ends up as it was counts as unchanged.
  const after = withBlocks(
    { ...plan.after, blocks: configuration.blocks, managed: new Set(file.levels.keys()) },
    blocks,
  );
  return { ...plan, unattended: true, after: withManagedTables(after, file.tables) };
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
