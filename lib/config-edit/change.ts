import { createHmac } from "node:crypto";
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import { type Rename, withRename } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { renameLanes } from "@/lib/queue/lanes/rename";
import { syncLanes } from "@/lib/queue/lanes/sync";
import { beginRewrites } from "@/lib/queue/rewrites/begin";
import { takeFirstSteps } from "@/lib/queue/rewrites/run";
import { currentConfiguration } from "@/lib/routing/current";
import { bumpConfigVersion, lockConfiguration, storeConfiguration, storeDeletions } from "@/lib/routing/store";
import { egressFaultsOfChange } from "./check";
import { auditedSides, changedNamed, changedScopes, isUnchanged } from "./diff";
import type { Named, NamedKind } from "./named";
import { type Edit, type Plan, refuseIfWrong, review, withFaults } from "./review";
import { storeWatches } from "./watches";

export const writeQuery = z.object({
  remove_dependants: z
    .stringbool()
    .optional()
    .describe("Also remove the entries at lower levels that this would break. A refusal lists them as `dependants`."),
  dry_run: z.stringbool().optional().describe("Check it and answer the diff, but store nothing."),
  new_events: z.stringbool().optional().describe("Take event names that are not known yet, as an import always does."),
  rename: z
    .stringbool()
    .optional()
    .describe("`false` takes a new name with the same URL for a new target, not for a rename."),
});

export interface WriteOptions extends z.output<typeof writeQuery> {
  /** The request's `If-Match`. */
  ifMatch?: string | null;
  /** The request's `Host`. */
  reachedAt?: string | null;
}

interface ConfigEdit extends WriteOptions {
  action: string;
  subject: string;
  /** What the change replaces. The write is refused if that is not what the user, or this request, first saw. */
  replaces?(configuration: Configuration): unknown;
  /** These come first: `plan` gets the configuration with the new names. */
  renames?(configuration: Configuration): Rename[];
  plan(configuration: Configuration): Plan;
  /** Without this, a change that reaches anything that TIERHOOK_CONFIG_FILE owns is refused. */
  mayReachManaged?: true;
}

/** The one way to change the configuration. */
export async function changeConfiguration(ctx: Context, actor: Actor, change: ConfigEdit): Promise<Edit> {
  const { action, subject, dry_run: dryRun } = change;
  const etagIn = (configuration: Configuration): string => etagOf(ctx, change.replaces?.(configuration));
  const editOf = (before: Configuration): Edit => {
    const renames = (change.rename !== false && change.renames?.(before)) || [];
    const renamed = renames.reduce(withRename, before);
    const plan = change.plan(renamed);
    if (!change.mayReachManaged) refuseIfManagedChanged(before, plan.after);
    return { ...review(renamed, plan, ctx.settings, change.remove_dependants), before, renames, renamed, dryRun };
  };

  // The slow checks, DNS above all, come before the lock, for which ingest's discoveries also wait.
  const seen = await currentConfiguration(ctx);
  const planned = editOf(seen);
  refuseIfStale(change.ifMatch, etagIn(seen), subject);
  const egress = await egressFaultsOfChange(planned.renamed, planned.after, ctx.settings, change.reachedAt);
  refuseIfWrong(withFaults(planned, egress));
  if (dryRun) return { ...planned, generated: [] };
  if (isUnchanged(seen, planned.after)) return planned;

  const { edit, rewrites } = await ctx.db.transaction(async (tx) => {
    await lockConfiguration(tx);
    const locked = await currentConfiguration(ctx);
    refuseIfStale(etagIn(seen), etagIn(locked), subject);
    const edit = locked.version === seen.version ? planned : editOf(locked);
    refuseIfWrong(edit);
    const { before, renamed, after } = edit;
    await storeConfiguration(tx.sql, ctx.keyring, before, after);
    await storeWatches(tx.sql, before, after);
    for (const rename of edit.renames) await renameLanes(tx.sql, before, rename);
    const orders = await syncLanes(tx.sql, renamed, after);
    await bumpConfigVersion(tx);
    const rewrites = await beginRewrites(tx.sql, orders);
    await storeDeletions(tx.sql, ctx.keyring, renamed, after);
    await recordAudit(tx, actor, { action, subject, ...auditedSides(before, after) });
    return { edit, rewrites };
  });
  await takeFirstSteps(ctx, rewrites);
  return edit;
}

/** The signing secrets that an edit made: those of `home` by name, and others as `<scope>|<name>`. */
export function shownOnce({ generated = [] }: Edit, home: Scope): { signing_secrets?: Record<string, string> } {
  const named = generated.map(({ scope, name, secret }) => [scope === home ? name : `${scope}|${name}`, secret]);
  return named.length > 0 ? { signing_secrets: Object.fromEntries(named) } : {};
}

/** An answer, and the `ETag` of what it was made from. */
export type Tagged<Result> = { result: Result; etag?: string };

/** Keyed, because the value holds secrets and viewers see the tag. */
export function etagOf(ctx: Context, value: unknown): string {
  const hmac = createHmac("sha256", ctx.keyring.derive("etag")).update(JSON.stringify(value ?? null));
  return `"${hmac.digest("base64url").slice(0, 22)}"`;
}

/** A proxy that compresses an answer marks its tag as weak, or adds a suffix such as `-gzip`. */
export function refuseIfStale(ifMatch: WriteOptions["ifMatch"], etag: string, subject: string): void {
  if (!ifMatch || ifMatch.trim() === "*" || ifMatch.includes(etag.slice(1, -1))) return;
  throw new TierhookError("stale", `Someone else changed ${subject} meanwhile. Read it again and repeat your change.`);
}

function refuseIfManagedChanged(before: Configuration, after: Configuration): void {
  for (const scope of changedScopes(before, after)) refuseIfManaged(before, scope);
  for (const { kind, was } of changedNamed(before, after)) refuseIfInFile(kind, was);
}

/** An edit of one level calls this first, since a write to a managed one is refused whatever it says. */
export function refuseIfManaged(configuration: Configuration, scope: Scope): void {
  if (configuration.managed.has(scope)) throw managed(scope);
}

export function refuseIfInFile(kind: NamedKind, one: Named | undefined): void {
  if (one?.managed) throw managed(`The ${kind.noun} "${kind.nameOf(one)}"`);
}

function managed(what: string): TierhookError {
  return new TierhookError("managed", `${what} is managed by TIERHOOK_CONFIG_FILE. Edit that file and send SIGHUP.`);
}
