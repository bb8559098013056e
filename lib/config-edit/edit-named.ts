// Adding, changing and deleting one source or watch. Each gives its id, but for a deletion.
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration, type Edit, refuseIfInFile } from "./change";
import { findNamed } from "./named";
import type { Named, NamedKind } from "./named-kind";
import { SOURCES, withNewKey } from "./sources";

export async function addNamed<Patch extends object>(
  ctx: Context,
  actor: Actor,
  kind: NamedKind<Named, Patch>,
  given: Patch & { name: string },
): Promise<string> {
  const { after } = await changeConfiguration(ctx, actor, {
    action: `${kind.noun}.create`,
    subject: given.name,
    plan: (configuration) => ({ after: kind.withPatch(configuration, undefined, given) }),
  });
  return (findNamed(kind, after, given.name) as Named).id;
}

export async function patchNamed<Patch extends object>(
  ctx: Context,
  actor: Actor,
  kind: NamedKind<Named, Patch>,
  id: string,
  patch: Patch,
): Promise<string> {
  const { before } = await changeConfiguration(ctx, actor, {
    action: `${kind.noun}.edit`,
    subject: await nameNow(ctx, kind, id),
    plan(configuration) {
      const was = kind.require(configuration, id);
      refuseIfInFile(kind, was);
      return { after: kind.withPatch(configuration, was, patch) };
    },
  });
  return kind.require(before, id).id;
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
    plan(configuration) {
      const one = kind.require(configuration, id);
      return { after: kind.without(configuration, one), warnings: kind.deletionWarnings?.(configuration, one) };
    },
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
