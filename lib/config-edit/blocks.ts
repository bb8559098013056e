// Reading and changing one level: its whole block, or one target in it.
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, labelOf, requireScope } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import { entryAt, withoutTargets, withTarget } from "@/lib/config/edits";
import {
  type BlockView,
  blockSchema,
  type EffectiveTarget,
  setsUrl,
  type Target,
  targetSchema,
} from "@/lib/config/fields";
import { maskBlockAt, maskTarget } from "@/lib/config/mask";
import { renamesIn, takenAt } from "@/lib/config/rename";
import { inheritedResolution, resolutionOf } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { carriedAlong, fewOf, hostsOf, wordsFor } from "./cautions";
import { changeConfiguration, etagOf, refuseIfManaged, shownOnce, type Tagged, type WriteOptions } from "./change";
import { egressFaultsOfChange, touchedBy } from "./check";
import { type Diff, diffOfEdit } from "./diff";
import { planBlocks, planTarget } from "./parse-block";
import { newSigningSecret } from "./parse-credential";
import { refuseIfWrong, review, withFaults } from "./review";

const ROTATION_OVERLAP_MS = 24 * 3600 * 1000;

export const signingSecrets = z
  .record(z.string(), z.string())
  .optional()
  .describe("The signing secrets that this save made. They are never shown again.");

export const savedBlockSchema = blockSchema.extend({ signing_secrets: signingSecrets }).meta({ id: "SavedBlock" });
export type SavedBlock = z.output<typeof savedBlockSchema>;

export async function readBlock(ctx: Context, actor: Actor, scope: Scope): Promise<Tagged<BlockView>> {
  const configuration = await currentConfiguration(ctx);
  requireScope(configuration, scope);
  return { result: maskBlockAt(configuration, scope, actor.role), etag: etagOf(ctx, configuration.blocks.get(scope)) };
}

/** Replaces a scope's block. A dry run gives the diff, and the tag of the block that is still in force. */
export async function saveBlock(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  input: unknown,
  options: WriteOptions = {},
): Promise<Tagged<SavedBlock | Diff>> {
  const written = new Map([[scope, { path: "", input }]]);
  const edit = await changeConfiguration(ctx, actor, {
    ...options,
    action: "block.save",
    subject: scope,
    replaces: ({ blocks }) => blocks.get(scope),
    renames: (configuration) => renamesIn(configuration, written),
    plan(configuration) {
      requireScope(configuration, scope);
      refuseIfManaged(configuration, scope);
      return planBlocks(configuration, written, options.new_events);
    },
  });
  const { before, after } = edit;
  if (options.dry_run) return { result: await diffOfEdit(ctx, edit), etag: etagOf(ctx, before.blocks.get(scope)) };
  const result = { ...maskBlockAt(after, scope, actor.role), ...shownOnce(edit, scope) };
  return { result, etag: etagOf(ctx, after.blocks.get(scope)) };
}

/** A target's entry in one level's block. */
type EntryRef = { scope: Scope; name: string };

/** Replaces the fields that `patch` has; `null` removes one, so that it inherits again. */
export async function patchTarget(
  ctx: Context,
  actor: Actor,
  { scope, name }: EntryRef,
  patch: Record<string, unknown>,
  options: WriteOptions = {},
): Promise<{ signing_secrets?: Record<string, string> }> {
  for (const [path, fixed] of Object.entries({ name, scope, target_key: `${scope}|${name}` })) {
    if (patch[path] === undefined || patch[path] === fixed) continue;
    const remedy =
      path === "name" ? "Use POST /api/targets/{id}/rename." : `Add a target with the new ${path} instead.`;
    throw invalid([{ path, message: `A ${path} cannot change here. ${remedy}` }]);
  }
  const { scope: _scope, target_key: _key, ...fields } = patch;
  const edit = await changeConfiguration(ctx, actor, {
    ...options,
    action: "target.edit",
    subject: `${scope}|${name}`,
    replaces: (configuration) => entryAt(configuration, scope, name),
    plan(configuration) {
      const stored = requireEntry(configuration, scope, name);
      refuseIfManaged(configuration, scope);
      const replaced = setsUrl(fields) && { url: null, url_env: null };
      return planTarget(configuration, scope, { ...maskTarget(stored, "admin"), ...replaced, ...fields });
    },
  });
  return shownOnce(edit, scope);
}

export async function removeTarget(
  ctx: Context,
  actor: Actor,
  { scope, name }: EntryRef,
  options: WriteOptions = {},
): Promise<void> {
  await changeConfiguration(ctx, actor, {
    ...options,
    action: "target.remove",
    subject: `${scope}|${name}`,
    replaces: (configuration) => entryAt(configuration, scope, name),
    plan(configuration) {
      requireEntry(configuration, scope, name);
      return { after: withoutTargets(configuration, [{ scope, name }]) };
    },
  });
}

export const renameSchema = z.strictObject({ name: targetSchema.shape.name });

/** Renames the target that `scope` knows as `from`: where it is defined, and at every level below that names it. */
export async function renameTarget(
  ctx: Context,
  actor: Actor,
  { scope, name: from }: EntryRef,
  to: string,
): Promise<void> {
  await changeConfiguration(ctx, actor, {
    action: "target.rename",
    subject: `${scope}|${from}`,
    renames(configuration) {
      const rename = { scope: effectiveAt(configuration, scope, from).sources.name as Scope, from, to };
      if (from === to) return [];
      const taken = takenAt(configuration, rename);
      if (!taken) return [rename];
      const message = `There is already a target named "${to}" at ${labelOf(configuration, taken)}.`;
      throw new TierhookError("already_exists", message, { errors: [{ path: "name", message }] });
    },
    plan: (renamed) => ({ after: renamed }),
  });
}

/** Gives the `standard` signature in force at the scope a new secret, at whichever level it is set, and returns it. */
export async function rotateSecret(ctx: Context, actor: Actor, { scope, name }: EntryRef): Promise<string> {
  const secret = newSigningSecret();
  await changeConfiguration(ctx, actor, {
    action: "target.rotate_secret",
    subject: `${scope}|${name}`,
    mayReachManaged: true,
    replaces: (configuration) => effectiveAt(configuration, scope, name).signature,
    plan(configuration) {
      const target = effectiveAt(configuration, scope, name);
      const why = whyCannotRotate(configuration, target);
      if (why) throw new TierhookError("conflict", `Only a secret that Tierhook stores can be rotated. ${why}`);
      const owner = target.sources.signature as Scope;
      const previous = { secret: target.signature?.secret as string, until: Date.now() + ROTATION_OVERLAP_MS };
      const signature = { ...target.signature, secret, previous };
      return { after: withTarget(configuration, owner, { ...requireEntry(configuration, owner, name), signature }) };
    },
  });
  return secret;
}

export function whyCannotRotate({ managed }: Configuration, target: EffectiveTarget): string | undefined {
  const { name, signature, sources } = target;
  if (signature?.scheme !== "standard") return `"${name}" has no standard signature.`;
  if (!signature.secret) return `The secret comes from ${signature.secret_env}. Change it there.`;
  const isInFile = signature.in_file && managed.has(sources.signature as Scope);
  return isInFile ? "The secret is written in TIERHOOK_CONFIG_FILE. Change it there." : undefined;
}

/**
 * What a target would be at the scope if it were saved, with the secrets it keeps or inherits. Nothing is stored,
 * so `define` and `events` may be left out, and what a save would break at lower levels does not matter.
 * It is for sending, so it refuses to take a credential to another host without `sendCredentials`.
 */
export async function resolveDraft(
  ctx: Context,
  scope: Scope,
  target: { name: unknown } & Record<string, unknown>,
  sendCredentials = false,
): Promise<EffectiveTarget> {
  const configuration = await currentConfiguration(ctx);
  requireScope(configuration, scope);
  const name = renameSchema.safeParse({ name: target.name }).data?.name ?? "";
  const isNew = !inheritedResolution(configuration, scope).outcomes.has(name);
  const input = isNew ? { define: true, events: ["webhook.test"], ...target } : target;
  const draft = planTarget(configuration, scope, input, true);
  const egress = await egressFaultsOfChange(configuration, draft.after, ctx.settings);
  const { faults, ...plan } = withFaults(review(configuration, draft, ctx.settings), egress);
  refuseIfWrong({ ...plan, faults: faults?.filter((fault) => fault.scope === scope) });
  const effective = effectiveAt(draft.after, scope, name);
  const touched = touchedBy(configuration, draft.after).find(({ outcome }) => outcome.target === effective);
  // A secret that was typed just now is meant for this host.
  const typed = CREDENTIAL_FIELDS.filter((field) => {
    const credential = Object(target[field]);
    return credential[secretNameOf(field, credential) ?? ""];
  }).map(wordsFor);
  const carried = touched && !sendCredentials ? carriedAlong(touched).filter((item) => !typed.includes(item)) : [];
  if (carried.length === 0) return effective;
  const what = `This would send ${fewOf(carried)}, given for another host, to ${hostsOf(effective).join(" and ")}.`;
  throw new TierhookError("conflict", `${what} Leave that out, or confirm it with send_credentials.`);
}

export function effectiveAt(configuration: Configuration, scope: Scope, name: string): EffectiveTarget {
  const outcome = resolutionOf(configuration, scope).outcomes.get(name);
  if (!outcome) throw notFound(`target "${name}" at ${scope}`);
  return outcome.target;
}

function requireEntry(configuration: Configuration, scope: Scope, name: string): Target {
  const entry = entryAt(configuration, scope, name);
  if (!entry) throw notFound(`target "${name}" at ${scope}`);
  return entry;
}
