import type { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { diffOfEdit } from "../change";
import { addNamed, deleteNamed, patchNamed } from "../edit-named";
import { type newSourceSchema, SOURCES, type sourcePatchSchema } from "../sources";
import { type newWatchSchema, WATCHES, type WatchPatch } from "../watches";

export { rotateSource } from "../edit-named";
export { newSourceSchema, sourcePatchSchema } from "../sources";
export const createSource = (ctx: Context, actor: Actor, given: z.output<typeof newSourceSchema>) =>
  addNamed(ctx, actor, SOURCES, given);
export const patchSource = (ctx: Context, actor: Actor, id: string, patch: z.output<typeof sourcePatchSchema>) =>
  patchNamed(ctx, actor, SOURCES, id, patch);
export const deleteSource = async (ctx: Context, actor: Actor, id: string, dryRun = false) =>
  diffOfEdit(ctx, await deleteNamed(ctx, actor, SOURCES, id, dryRun));
export const createWatch = (ctx: Context, actor: Actor, given: z.output<typeof newWatchSchema>) =>
  addNamed(ctx, actor, WATCHES, given);
export const patchWatch = (ctx: Context, actor: Actor, id: string, patch: WatchPatch) =>
  patchNamed(ctx, actor, WATCHES, id, patch);
export const deleteWatch = async (ctx: Context, actor: Actor, id: string) =>
  void (await deleteNamed(ctx, actor, WATCHES, id));
