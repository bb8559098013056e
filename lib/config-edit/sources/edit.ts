// Adding, changing and deleting one source or watch.
import type { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, hasScope, requireSource } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { Watch } from "@/lib/config/watches";
import { jobOf } from "@/lib/policy/watch";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration, diffOfEdit } from "../change";
import type { Diff } from "../diff";
import {
  newWatchSchema,
  patchedWatch,
  type WatchPatch,
  watchesOn,
  withoutWatches,
  withSettings,
  withWatch,
} from "../watches";
import { nameOf, refuseIfInFile, refuseIfManagedChanged } from "./named";
import {
  patchedSource,
  rotated,
  sourceErrors,
  sourceSettingsSchema,
  withoutSource,
  withRenamedSource,
  withSource,
} from "./plan";

const scheduleSchema = newWatchSchema.pick({ every_seconds: true, cron: true, time_zone: true, grace_seconds: true });

/** With a schedule, a ping source gets a watch of its name, and so is a job. */
export const newSourceSchema = sourceSettingsSchema.extend(scheduleSchema.shape);
export const sourcePatchSchema = newSourceSchema.partial();
type SourcePatch = z.output<typeof sourcePatchSchema>;

/** Gives the new source's id, as the other edits give theirs. */
export function createSource(ctx: Context, actor: Actor, given: SourcePatch): Promise<string> {
  const [settings, schedule] = partsOf(given);
  const source = patchedSource(undefined, settings);
  const add = (configuration: Configuration): Configuration => {
    refuseIfBad(configuration, source);
    return withSchedule(withSource(configuration, source), source, schedule);
  };
  return change(ctx, actor, "source.create", () => source, add);
}

export function patchSource(ctx: Context, actor: Actor, id: string, patch: SourcePatch): Promise<string> {
  const [settings, schedule] = partsOf(patch);
  return change(ctx, actor, "source.edit", editableSource(id), (configuration, was) => {
    const source = patchedSource(was, settings);
    refuseIfBad(configuration, source, was);
    const edited =
      source.name === was.name ? withSource(configuration, source) : withRenamedSource(configuration, was.name, source);
    const after = withSchedule(edited, source, schedule);
    refuseIfManagedChanged(configuration, after);
    return after;
  });
}

/** The key is not in the configuration file, so a managed source can have a new one too. */
export function rotateSource(ctx: Context, actor: Actor, id: string, atOnce = false): Promise<string> {
  const find = (configuration: Configuration): Source => requireSource(configuration, id);
  return change(ctx, actor, "source.rotate", find, (configuration, was) => {
    // An address from before it had the variable can still be ended.
    if (was.key_env && !(atOnce && was.old_keys.some(({ until }) => until > Date.now()))) {
      const message = `Its key is in ${was.key_env}. Put a new one there and start Tierhook again.`;
      throw invalid([{ path: "key_env", message }]);
    }
    return withSource(configuration, rotated(was, atOnce));
  });
}

export async function deleteSource(ctx: Context, actor: Actor, id: string, dryRun = false): Promise<Diff> {
  const find = editableSource(id);
  const result = await changeConfiguration(ctx, actor, {
    dryRun,
    action: "source.delete",
    subject: nameOf(find(await currentConfiguration(ctx))),
    plan: (before) => ({ after: withoutSource(before, find(before).name) }),
  });
  return diffOfEdit(result);
}

export function createWatch(ctx: Context, actor: Actor, given: WatchPatch): Promise<string> {
  const watch = withSettings(undefined, given);
  return change(ctx, actor, "watch.create", () => watch, withWatch);
}

export function patchWatch(ctx: Context, actor: Actor, id: string, patch: WatchPatch): Promise<string> {
  return change(ctx, actor, "watch.edit", editableWatch(id), (before, was) =>
    withWatch(before, patchedWatch(was, patch)),
  );
}

export async function deleteWatch(ctx: Context, actor: Actor, id: string): Promise<void> {
  await change(ctx, actor, "watch.delete", editableWatch(id), (before, watch) => withoutWatches(before, [watch]));
}

async function change<Found extends Source | Watch>(
  ctx: Context,
  actor: Actor,
  action: string,
  find: (configuration: Configuration) => Found,
  edit: (configuration: Configuration, found: Found) => Configuration,
): Promise<string> {
  const found = find(await currentConfiguration(ctx));
  await changeConfiguration(ctx, actor, {
    action,
    subject: nameOf(found),
    plan: (configuration) => ({ after: edit(configuration, find(configuration)) }),
  });
  return found.id;
}

function editableSource(idOrName: string): (configuration: Configuration) => Source {
  return (configuration) => refuseIfInFile(requireSource(configuration, idOrName));
}

function editableWatch(id: string): (configuration: Configuration) => Watch {
  return ({ watches }) => {
    const watch = watches.get(id);
    if (!watch) throw notFound("such watch");
    return refuseIfInFile(watch);
  };
}

/** The members of the source itself, and those of its watch. */
function partsOf(patch: SourcePatch): [source: SourcePatch, schedule: WatchPatch] {
  const part = (ofWatch: boolean): object =>
    Object.fromEntries(Object.entries(patch).filter(([name]) => Object.hasOwn(scheduleSchema.shape, name) === ofWatch));
  return [part(false), part(true)];
}

/** Makes, changes or deletes the watch that makes the source a job. */
function withSchedule(configuration: Configuration, { name, kind }: Source, schedule: WatchPatch): Configuration {
  const watch = watchesOn(configuration, name).find(({ settings }) => jobOf(configuration, settings));
  if (watch && schedule.cron === null && schedule.every_seconds === null) return withoutWatches(configuration, [watch]);
  if (watch) return withWatch(configuration, patchedWatch(watch, schedule));
  const [path] = Object.entries(schedule).find(([, value]) => value !== null) ?? [];
  if (!path) return configuration;
  if (kind !== "ping")
    throw invalid([{ path, message: "Only a ping source has a schedule. Add a watch for this one." }]);
  return withWatch(configuration, withSettings(undefined, { name, events: [`${name}.*`], ...schedule }));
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
