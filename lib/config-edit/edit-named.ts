// Adding, changing and deleting one source or watch.
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration, refuseIfInFile } from "./change";
import { type Named, type NamedKind, namedIn } from "./named";
import type { Edit } from "./review";
import { SOURCES, withNewKey } from "./sources";

/** Changes the one with this `id`, or without one adds it. Gives its id. */
export async function saveNamed<Patch extends { name?: string }>(
  ctx: Context,
  actor: Actor,
  kind: NamedKind<Named, Patch>,
  patch: Patch,
  id?: string,
): Promise<string> {
  const known = id ? kind.require(await currentConfiguration(ctx), id) : undefined;
  const subject = known ? kind.nameOf(known) : (patch.name as string);
  const { after } = await changeConfiguration(ctx, actor, {
    action: `${kind.noun}.${id ? "edit" : "create"}`,
    subject,
    plan(configuration) {
      const was = known && kind.require(configuration, known.id);
      refuseIfInFile(kind, was);
      return { after: kind.withPatch(configuration, was, patch) };
    },
  });
  return (known ?? (namedIn(after, kind).get(subject) as Named)).id;
}

export async function deleteNamed(
  ctx: Context,
  actor: Actor,
  kind: NamedKind,
  id: string,
  dryRun = false,
): Promise<Edit> {
  return changeConfiguration(ctx, actor, {
    dry_run: dryRun,
    action: `${kind.noun}.delete`,
    subject: await nameNow(ctx, kind, id),
    plan: (configuration) => kind.planDeletion(configuration, kind.require(configuration, id)),
  });
}

/** The key is not in the configuration file, so a managed source can have a new one too. */
export async function rotateSource(ctx: Context, actor: Actor, id: string, atOnce = false): Promise<string> {
  const { after } = await changeConfiguration(ctx, actor, {
    action: "source.rotate",
    subject: await nameNow(ctx, SOURCES, id),
    mayReachManaged: true,
    plan: (configuration) => ({ after: withNewKey(configuration, SOURCES.require(configuration, id), atOnce) }),
  });
  return SOURCES.require(after, id).id;
}

async function nameNow(ctx: Context, kind: NamedKind, id: string): Promise<string> {
  return kind.nameOf(kind.require(await currentConfiguration(ctx), id));
}
