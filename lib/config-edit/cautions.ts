import { isDeepStrictEqual } from "node:util";
import type { Context } from "@/lib/base/context";
import { countDeliveries } from "@/lib/base/counts";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, type CredentialField, secretNameOf } from "@/lib/config/credentials";
import { changedKeys } from "@/lib/config/edits";
import type { EffectiveTarget, Target } from "@/lib/config/fields";
import { type ConfiguredLane, lanesOf } from "@/lib/config/lanes";
import { resolutionOf } from "@/lib/config/resolve";
import { routeStored } from "@/lib/config/route-stored";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { currentRouting } from "@/lib/routing/current";
import { deletedLevels } from "@/lib/routing/store";

/** For each target: how much of its backlog the change would turn into dead letters. `before` is `stored` after any renames. */
export async function backlogCautions(
  ctx: Context,
  before: Configuration,
  after: Configuration,
  stored: Configuration,
): Promise<string[]> {
  const deleted = deletedLevels(before, after).map((level) => ({ ...level, last_event_seq: Infinity }));
  // A rename keeps the order of the lanes.
  const storedKeys = [...lanesOf(stored).keys()];
  const losing = [...lanesOf(before)]
    .map(([target_key, lane], index) => ({ target_key, lane, stored_key: storedKeys[index] }))
    .filter(({ lane }) => deleted[0] || mayLoseEvents(lane, after))
    .map(({ lane: { name }, ...keys }) => ({ ...keys, name }));
  if (losing.length === 0) return [];
  const groups = await ctx.db.sql<
    SubjectRow & { target_key: string; name: string; type: string; event_seq: number; count: number }
  >(
    `select losing.target_key, losing.name, type, pair_uid, account_provider, account_email, max(seq) as event_seq, count(*)
     from json_to_recordset($1::json) as losing (target_key text, stored_key text, name text)
     join lanes on lanes.target_key = stored_key join waiting_deliveries on lane_id = id join events on seq = event_seq
     group by 1, 2, 3, 4, 5, 6 order by 1`,
    [JSON.stringify(losing)],
  );
  const { lanes } = await currentRouting(ctx);
  const lost = new Map<string, number>();
  const changed = { ...after, deleted: [...after.deleted, ...deleted] };
  for (const { name, count, ...group } of groups) {
    const { target } = routeStored(changed, {
      ...group,
      name,
      subject: { pair: group.pair_uid, account: accountOf(group) },
    });
    if (!target || lanes.get(target.target_key)?.state === "disabled") lost.set(name, (lost.get(name) ?? 0) + count);
  }
  return [...lost].map(
    ([name, count]) =>
      `${countDeliveries(count)} waiting for "${name}" will become ${count === 1 ? "a dead letter" : "dead letters"}.`,
  );
}

/** Spares the other edits a walk through the backlog. */
function mayLoseEvents({ name, uses }: ConfiguredLane, after: Configuration): boolean {
  const reach = ({ target_key, events, events_excluded }: EffectiveTarget) => [target_key, events, events_excluded];
  return uses.some(({ scope, target }) => {
    const now = resolutionOf(after, scope).outcomes.get(name);
    return !now || now.dropped || (now.target !== target && !isDeepStrictEqual(reach(now.target), reach(target)));
  });
}

/** The stored secrets that the change removes. No export holds them, so Tierhook cannot give them back. */
export function secretCautions(before: Configuration, after: Configuration): string[] {
  return changedKeys(before.blocks, after.blocks).flatMap((scope) => {
    const kept = new Map(after.blocks.get(scope)?.targets?.map((target) => [target.name, target]));
    return (before.blocks.get(scope)?.targets ?? []).flatMap((target) =>
      CREDENTIAL_FIELDS.flatMap((field) => {
        const secret = storedSecret(target, field);
        if (!secret || secret === storedSecret(kept.get(target.name), field)) return [];
        return `The stored ${secret} of "${target.name}" at ${labelOf(before, scope)} will be removed. No export holds it.`;
      }),
    );
  });
}

function storedSecret(target: Target | undefined, field: CredentialField): string | undefined {
  const credential = target?.[field];
  const name = credential && secretNameOf(field, credential);
  return name && Reflect.get(credential, name) ? `${field}.${name}` : undefined;
}
