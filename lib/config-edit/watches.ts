import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { Context } from "@/lib/base/context";
import { type FieldError, invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import { MOST_WATCHES, type Watch, type WatchSettings, watchSettingsSchema } from "@/lib/config/watches";
import { cronProblem } from "@/lib/policy/watch";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration } from "./change";

const { shape } = watchSettingsSchema;

/** `null` takes a member away. */
export const newWatchSchema = watchSettingsSchema.extend({
  scope: shape.scope.nullish(),
  every_seconds: shape.every_seconds.nullish(),
  cron: shape.cron.nullish(),
  time_zone: shape.time_zone.nullish(),
  grace_seconds: shape.grace_seconds.nullish(),
});
export const watchPatchSchema = newWatchSchema.partial();
type WatchPatch = z.output<typeof watchPatchSchema>;

/** What the schema cannot see in one member alone. */
export function scheduleErrors({ every_seconds, cron }: WatchSettings): FieldError[] {
  if (!every_seconds && !cron) return [{ path: "every_seconds", message: "Give every_seconds or cron." }];
  if (every_seconds && cron) return [{ path: "cron", message: "Give every_seconds or cron, not both." }];
  const message = cron && cronProblem(cron);
  return message ? [{ path: "cron", message }] : [];
}

export function watchNamed({ watches }: Pick<Configuration, "watches">, name: string): Watch | undefined {
  return [...watches.values()].find(({ settings }) => settings.name === name);
}

/** The watch with these settings: the same object if it had them, since identity tells what changed. */
export function withSettings(watch: Watch | undefined, given: WatchPatch): Watch {
  const isSaid = ([member, value]: [string, unknown]): boolean =>
    value != null && !(member === "enabled" && value) && !(member === "scope" && value === "global");
  const settings = Object.fromEntries(Object.entries(given).filter(isSaid)) as WatchSettings;
  if (watch && isDeepStrictEqual(watch.settings, settings)) return watch;
  return { id: randomUUID(), managed: false, ...watch, settings };
}

/** Gives the new watch's id. */
export async function createWatch(ctx: Context, actor: Actor, given: z.output<typeof newWatchSchema>): Promise<string> {
  const watch = withSettings(undefined, given);
  await changeConfiguration(ctx, actor, {
    action: "watch.create",
    subject: given.name,
    plan: (configuration) => ({ after: withWatch(configuration, watch) }),
  });
  return watch.id;
}

/** One kind of schedule replaces the other. */
export async function patchWatch(ctx: Context, actor: Actor, id: string, patch: WatchPatch): Promise<void> {
  const replaced = { ...(patch.cron && { every_seconds: null }), ...(patch.every_seconds && { cron: null }) };
  await changeWatch(ctx, actor, "watch.edit", id, (configuration, watch) =>
    withWatch(configuration, withSettings(watch, { ...watch.settings, ...replaced, ...patch })),
  );
}

export async function deleteWatch(ctx: Context, actor: Actor, id: string): Promise<void> {
  await changeWatch(ctx, actor, "watch.delete", id, (configuration) => ({
    ...configuration,
    watches: new Map([...configuration.watches].filter(([other]) => other !== id)),
  }));
}

async function changeWatch(
  ctx: Context,
  actor: Actor,
  action: string,
  id: string,
  edit: (configuration: Configuration, watch: Watch) => Configuration,
): Promise<void> {
  const editable = ({ watches }: Configuration): Watch => {
    const watch = watches.get(id);
    if (!watch) throw notFound("such watch");
    if (watch.managed) throw managedWatch(watch);
    return watch;
  };
  await changeConfiguration(ctx, actor, {
    action,
    subject: editable(await currentConfiguration(ctx)).settings.name,
    plan: (configuration) => ({ after: edit(configuration, editable(configuration)) }),
  });
}

/** The watches on a source that gets a new name would otherwise wait for the old one for ever. */
export function followRename(configuration: Configuration, from: string, to: string): Configuration {
  const renamed = (pattern: string): string =>
    pattern.startsWith(`${from}.`) ? to + pattern.slice(from.length) : pattern;
  const watches = new Map(configuration.watches);
  for (const [id, watch] of watches) {
    watches.set(id, withSettings(watch, { ...watch.settings, events: watch.settings.events.map(renamed) }));
    if (watch.managed && watches.get(id) !== watch) throw managedWatch(watch);
  }
  return { ...configuration, watches };
}

export function managedWatch({ settings: { name } }: Watch): TierhookError {
  const message = `The watch "${name}" is managed by TIERHOOK_CONFIG_FILE. Edit that file and send SIGHUP.`;
  return new TierhookError("managed", message);
}

function withWatch(configuration: Configuration, watch: Watch): Configuration {
  const errors = scheduleErrors(watch.settings);
  if (errors.length > 0) throw invalid(errors);
  const { name } = watch.settings;
  if ((watchNamed(configuration, name) ?? watch).id !== watch.id) {
    const message = `A watch named "${name}" exists already.`;
    throw new TierhookError("already_exists", message, { errors: [{ path: "name", message }] });
  }
  return withWatches(configuration, new Map(configuration.watches).set(watch.id, watch));
}

export function withWatches(configuration: Configuration, watches: Configuration["watches"]): Configuration {
  if (watches.size > MOST_WATCHES)
    throw invalid([{ path: "", message: `There can be ${MOST_WATCHES} watches at most.` }]);
  return { ...configuration, watches };
}
