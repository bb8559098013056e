import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { type Actor, allows } from "@/lib/base/roles";
import { isTable } from "@/lib/base/text";
import { validate } from "@/lib/base/validate";
import { labelOf } from "@/lib/config/configuration";
import { entryAt } from "@/lib/config/edits";
import { targetSchema } from "@/lib/config/fields";
import { lanesOf } from "@/lib/config/lanes";
import { maskTarget } from "@/lib/config/mask";
import { laneStateSchema } from "@/lib/config/routing";
import { patchTarget, whyCannotRotate } from "@/lib/config-edit/blocks";
import { etagOf, refuseIfStale, type Tagged, type WriteOptions } from "@/lib/config-edit/change";
import { describeLanes } from "@/lib/health/lanes/list";
import { findLane, type LaneRow } from "@/lib/health/lanes/rows";
import { type LaneDetail, type LaneUse, type LaneView, laneDetailSchema } from "@/lib/health/lanes/schemas";
import { setLaneState, targetRemoved } from "@/lib/queue/lanes/state";
import { currentConfiguration } from "@/lib/routing/current";

const IDENTITY = ["name", "scope", "target_key"];

const stateShape = { state: laneStateSchema.optional() };

export const lanePatchSchema = targetSchema
  .partial()
  .extend(stateShape)
  .describe(
    "`state`, and for admins any fields at the key's own scope. `null` removes a field. What GET gave may be sent back whole.",
  );

export async function findConfiguredLane(ctx: Context, id: string): Promise<LaneRow> {
  const row = await findLane(ctx, id);
  if (row.removed) throw targetRemoved();
  return row;
}

/** The tag is of its fields. A removed target has none. */
export async function readLane(ctx: Context, actor: Actor, id: string): Promise<Tagged<LaneDetail>> {
  const row = await findLane(ctx, id);
  const configuration = await currentConfiguration(ctx);
  const [described] = await describeLanes(ctx, configuration, [row]);
  const effective = lanesOf(configuration).get(row.target_key)?.target;
  const entry = effective && entryAt(configuration, row.scope, row.name);
  const until = effective?.signature?.previous?.until ?? 0;
  const result = {
    ...(described as LaneView),
    target: entry ? maskTarget(entry, actor.role, effective.format) : null,
    effective: effective ? maskTarget(effective, actor.role) : null,
    managed: effective ? configuration.managed.has(row.scope) : false,
    can_rotate: effective ? !whyCannotRotate(configuration, effective) : false,
    rotation_until: until > Date.parse(row.now) ? new Date(until).toISOString() : null,
  };
  return { result, etag: entry && etagOf(ctx, entry) };
}

/** The fields come first: if they are refused, the state stays as it was. */
export async function patchLane(
  ctx: Context,
  actor: Actor,
  id: string,
  patch: unknown,
  options: WriteOptions,
): Promise<Tagged<LaneDetail>> {
  const { state } = validate(z.object(stateShape), patch);
  const fields = fieldsIn(patch as Record<string, unknown>);
  const hasFields = Object.keys(fields).length > 0;
  if (hasFields && !allows(actor.role, "admin")) {
    throw new TierhookError("forbidden", "Changing anything but a target's state needs the admin role.");
  }
  const row = await findConfiguredLane(ctx, id);
  const saved = hasFields ? await patchTarget(ctx, actor, row, fields, options) : undefined;
  if (!hasFields) {
    const entry = entryAt(await currentConfiguration(ctx), row.scope, row.name);
    refuseIfStale(options.ifMatch, etagOf(ctx, entry), row.target_key);
  }
  if (state) await setLaneState(ctx, actor, row.id, state);
  const { result, etag } = await readLane(ctx, actor, id);
  return { result: { ...result, ...saved }, etag };
}

/** A target as it was read may be sent back: its fields are then under `target`, and its figures are ignored. */
function fieldsIn({ state: _, ...members }: Record<string, unknown>): Record<string, unknown> {
  if (!isTable(members.target)) return members;
  const isFigure = (name: string): boolean => name in laneDetailSchema.shape && !IDENTITY.includes(name);
  return { ...members.target, ...Object.fromEntries(Object.entries(members).filter(([name]) => !isFigure(name))) };
}

/** The scopes where the target fires, highest first. */
export async function listUses(ctx: Context, id: string): Promise<LaneUse[]> {
  const row = await findLane(ctx, id);
  const configuration = await currentConfiguration(ctx);
  const uses = lanesOf(configuration).get(row.target_key)?.uses ?? [];
  return uses.map(({ scope, target }) => ({
    scope,
    scope_label: labelOf(configuration, scope),
    events: target.events,
    overrides: Object.keys(target.sources).filter((field) => scope !== row.scope && target.sources[field] === scope),
    verify_tls: target.verify_tls,
  }));
}
