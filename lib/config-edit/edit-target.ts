import type { Context } from "@/lib/base/context";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { isTable } from "@/lib/base/text";
import { type Configuration, requireScope } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import { entryAt, withoutTargets, withTarget } from "@/lib/config/edits";
import { type EffectiveTarget, setsUrl, type Target, type TargetView } from "@/lib/config/fields";
import { formatAt, maskTarget } from "@/lib/config/mask";
import { inheritedResolution, resolutionOf } from "@/lib/config/resolve";
import type { EffectiveView } from "@/lib/config/views";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { carriedAlong, fewOf, hostsOf, wordsFor } from "./cautions";
import { changeConfiguration, etagOf, refuseIfManaged, shownOnce, type WriteOptions } from "./change";
import { egressFaultsOfChange, touchedBy } from "./check";
import { parseTarget } from "./parse-block";
import { newSigningSecret } from "./parse-credential";
import { type Plan, refuseIfWrong, review, withFaults } from "./review";

const ROTATION_OVERLAP_MS = 24 * 3600 * 1000;

export interface TargetReading {
  /** What the scope's own block says about it. */
  target: TargetView;
  /** With everything it inherits there. */
  effective: EffectiveView;
  managed: boolean;
  etag: string;
}

export async function readTarget(ctx: Context, actor: Actor, scope: Scope, name: string): Promise<TargetReading> {
  const configuration = await currentConfiguration(ctx);
  const entry = requireEntry(configuration, scope, name);
  return {
    target: maskTarget(entry, actor.role, formatAt(configuration, scope, name)),
    effective: maskTarget(effectiveAt(configuration, scope, name), actor.role),
    managed: configuration.managed.has(scope),
    etag: etagOf(ctx, entry),
  };
}

/** Replaces the fields that `patch` has; `null` removes one, so that it inherits again. */
export async function patchTarget(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  name: string,
  patch: unknown,
  options: WriteOptions = {},
): Promise<{ signing_secrets?: Record<string, string> }> {
  if (!isTable(patch)) throw invalid([{ path: "", message: "Send an object with the fields to change." }]);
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
  return shownOnce(edit);
}

export async function removeTarget(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  name: string,
  options: WriteOptions = {},
): Promise<void> {
  await changeConfiguration(ctx, actor, {
    ...options,
    action: "target.remove",
    subject: `${scope}|${name}`,
    replaces: (configuration) => entryAt(configuration, scope, name),
    plan(configuration) {
      requireEntry(configuration, scope, name);
      refuseIfManaged(configuration, scope);
      return { after: withoutTargets(configuration, [{ scope, name }]) };
    },
  });
}

/** Gives the `standard` signature in force at the scope a new secret, at whichever level it is set. */
export async function rotateSecret(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  name: string,
): Promise<{ signing_secret: string }> {
  const secret = newSigningSecret();
  await changeConfiguration(ctx, actor, {
    action: "target.rotate_secret",
    subject: `${scope}|${name}`,
    mayReachManaged: true,
    replaces: (configuration) => effectiveAt(configuration, scope, name).signature,
    plan(configuration) {
      const { signature, sources } = effectiveAt(configuration, scope, name);
      const owner = sources.signature as Scope;
      if (signature?.scheme !== "standard") throw cannotRotate(`"${name}" has no standard signature.`);
      if (!signature.secret) throw cannotRotate(`The secret comes from ${signature.secret_env}. Change it there.`);
      if (signature.in_file && configuration.managed.has(owner)) {
        throw cannotRotate("The secret is written in TIERHOOK_CONFIG_FILE. Change it there.");
      }
      const previous = { secret: signature.secret, until: Date.now() + ROTATION_OVERLAP_MS };
      const rotated = { ...requireEntry(configuration, owner, name), signature: { ...signature, secret, previous } };
      return { after: withTarget(configuration, owner, rotated) };
    },
  });
  return { signing_secret: secret };
}

/**
 * What a target would be at the scope if it were saved, with the secrets it keeps or inherits. Nothing is stored,
 * so `define` and `events` may be left out, and what a save would break at lower levels does not matter.
 * It is for sending, so it refuses to take a credential to another host without `sendCredentials`.
 */
export async function resolveDraft(
  ctx: Context,
  scope: Scope,
  target: unknown,
  sendCredentials = false,
): Promise<EffectiveTarget> {
  const configuration = await currentConfiguration(ctx);
  requireScope(configuration, scope);
  const inherited = inheritedResolution(configuration, scope).outcomes;
  const isNew = isTable(target) && !inherited.has(target.name as string);
  const input = isNew ? { define: true, events: ["webhook.test"], ...target } : target;
  const draft = planTarget(configuration, scope, input, true);
  const egress = await egressFaultsOfChange(configuration, draft.after, ctx.settings);
  const { faults, ...plan } = withFaults(review(configuration, draft, ctx.settings), egress);
  refuseIfWrong({ ...plan, faults: faults?.filter((fault) => fault.scope === scope) });
  const effective = effectiveAt(draft.after, scope, draft.name);
  const touched = touchedBy(configuration, draft.after).find(({ outcome }) => outcome.target === effective);
  // A secret that was typed just now is meant for this host.
  const typed = CREDENTIAL_FIELDS.filter((field) => {
    const credential = Object(Object(target)[field]);
    return credential[secretNameOf(field, credential) ?? ""];
  }).map(wordsFor);
  const carried = touched && !sendCredentials ? carriedAlong(touched).filter((item) => !typed.includes(item)) : [];
  if (carried.length === 0) return effective;
  const what = `This would send ${fewOf(carried)}, given for another host, to ${hostsOf(effective).join(" and ")}.`;
  throw new TierhookError("conflict", `${what} Leave that out, or confirm it with send_credentials.`);
}

/** The plan that puts one entry, as a user wrote it, into the scope's block. Its errors' paths start at the entry. */
function planTarget(
  configuration: Configuration,
  scope: Scope,
  input: unknown,
  takesNewEvents = false,
): Plan & { name: string } {
  const entries = configuration.blocks.get(scope)?.targets ?? [];
  const found = entries.findIndex(({ name }) => isTable(input) && name === input.name);
  const index = found < 0 ? entries.length : found;
  const { target, faults, generated } = parseTarget(configuration, scope, index, input, takesNewEvents);
  const after = withTarget(configuration, scope, target);
  return { faults, generated, name: target.name, after, written: new Set([scope]), locate: ({ field }) => field };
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

function cannotRotate(reason: string): TierhookError {
  return new TierhookError("conflict", `Only a secret that Tierhook stores can be rotated. ${reason}`);
}
