import type { Context } from "@/lib/base/context";
import { invalid, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, hasScope, requireSource } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import { areOnlyFor } from "@/lib/events/patterns";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration, refuseIfManaged } from "../change";
import { followRename } from "../watches";
import { blankSource, newKey, patched, sourceErrors, withoutSource, withSource, withTwinPatterns } from "./plan";
import type { NewSource, SourcePatch } from "./schemas";

const OLD_KEY_MS = 24 * 3600_000;

/** Gives the new source's id, as the other edits give theirs. */
export async function createSource(ctx: Context, actor: Actor, given: NewSource): Promise<string> {
  const source = patched(blankSource(given), given);
  await changeConfiguration(ctx, actor, {
    action: "source.create",
    subject: source.name,
    plan(configuration) {
      refuseIfBad(configuration, source);
      return { after: withSource(configuration, source) };
    },
  });
  return source.id;
}

export function patchSource(ctx: Context, actor: Actor, id: string, patch: SourcePatch): Promise<string> {
  return changeSource(ctx, actor, "source.edit", id, (configuration, was) => {
    refuseIfInFile(was);
    const source = patched(was, patch);
    refuseIfBad(configuration, source, was);
    if (source.name === was.name) return withSource(configuration, source);
    const renamed = withSource(withoutSource(configuration, was.name), source);
    const after = followRename(withTwinPatterns(renamed, was.name, source.name), was.name, source.name);
    for (const scope of configuration.managed) {
      if (after.blocks.get(scope) !== configuration.blocks.get(scope)) refuseIfManaged(configuration, scope);
    }
    return after;
  });
}

/** The key is not in the configuration file, so a managed source can have a new one too. */
export function rotateSource(ctx: Context, actor: Actor, id: string, atOnce = false): Promise<string> {
  return changeSource(ctx, actor, "source.rotate", id, (configuration, was) => {
    const now = Date.now();
    const old = [...was.old_keys.filter(({ until }) => until > now), { key: was.key, until: now + OLD_KEY_MS }];
    return withSource(configuration, { ...was, key: newKey(), old_keys: atOnce ? [] : old });
  });
}

/** The watches that wait for it alone go with it: they could only ever be missed. */
export async function deleteSource(ctx: Context, actor: Actor, id: string): Promise<void> {
  await changeSource(ctx, actor, "source.delete", id, (configuration, was) => {
    refuseIfInFile(was);
    const watches = [...configuration.watches].filter(
      ([, { managed, settings }]) => managed || !areOnlyFor(was.name, settings.events),
    );
    return { ...withoutSource(configuration, was.name), watches: new Map(watches) };
  });
}

async function changeSource(
  ctx: Context,
  actor: Actor,
  action: string,
  idOrName: string,
  change: (configuration: Configuration, source: Source) => Configuration,
): Promise<string> {
  const { id, name } = requireSource(await currentConfiguration(ctx), idOrName);
  await changeConfiguration(ctx, actor, {
    action,
    subject: name,
    plan: (configuration) => ({ after: change(configuration, requireSource(configuration, id)) }),
  });
  return id;
}

function refuseIfBad(configuration: Configuration, source: Source, was?: Source): void {
  if (source.name !== was?.name && configuration.sources.has(source.name)) {
    throw new TierhookError("already_exists", `The source ${source.name} exists already.`);
  }
  const errors = sourceErrors(configuration, source, was);
  if (source.scope !== was?.scope && !hasScope(configuration, source.scope)) {
    errors.push({ path: "scope", message: `There is no ${source.scope.replace(":", " ")}. Add it first.` });
  }
  if (errors.length > 0) throw invalid(errors);
}

export function refuseIfInFile({ name, managed }: Source): void {
  if (!managed) return;
  const message = `The source ${name} is managed by TIERHOOK_CONFIG_FILE. Edit that file and send SIGHUP.`;
  throw new TierhookError("managed", message);
}
