import { createHmac } from "node:crypto";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import { changedKeys } from "@/lib/config/edits";
import { type Rename, withRename } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { renameLanes } from "@/lib/queue/lanes/rename";
import { syncLanes } from "@/lib/queue/lanes/sync";
import { beginRewrites } from "@/lib/queue/rewrites/begin";
import { takeFirstSteps } from "@/lib/queue/rewrites/run";
import { currentConfiguration } from "@/lib/routing/current";
import { storeBlocks, storeDeleted, storeRecords, storeRenamedLevels, storeSources } from "@/lib/routing/store";
import { bumpConfigVersion, lockConfiguration } from "@/lib/routing/version";
import { backlogCautions } from "./backlog";
import { cautionsOf, warningsOf } from "./cautions";
import { egressProblemsOfChange } from "./check";
import { auditedSides, type Diff, diffOf, isUnchanged } from "./diff";
import { type Plan, refuseIfWrong, review, withProblems } from "./review";
import { storeWatches } from "./watches";

export interface WriteOptions {
  /** The request's `If-Match`. */
  ifMatch?: string | null;
  /** Also remove the entries at lower levels that the change would break. */
  removeDependants?: boolean;
  /** False takes a new name with an old URL for a new target. */
  rename?: boolean;
  /** Take event names that are not known yet, unless they look like typos. */
  newEvents?: boolean;
  /** Check everything and store nothing. */
  dryRun?: boolean;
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
}

interface RenamingPlan extends Plan {
  renames: Rename[];
  /** The configuration after the renames, and before the rest of the change. */
  renamed: Configuration;
}

interface EditResult extends Pick<RenamingPlan, "renames" | "renamed"> {
  before: Configuration;
  after: Configuration;
  /** Spread it into the answer: this is the one time that these are shown. */
  shownOnce: { signing_secrets?: Record<string, string> };
  /** What a dry run found that the change would cost the backlog. */
  cautions: string[];
  warnings: string[];
}

/** The one way to change the configuration. */
export async function changeConfiguration(ctx: Context, actor: Actor, change: ConfigEdit): Promise<EditResult> {
  const etagIn = (configuration: Configuration): string => etagOf(ctx, change.replaces?.(configuration));
  const reviewed = (configuration: Configuration): RenamingPlan => {
    const renames = (change.rename !== false && change.renames?.(configuration)) || [];
    const renamed = renames.reduce(withRename, configuration);
    const plan = review(renamed, change.plan(renamed), ctx.settings, change.removeDependants);
    if (!plan.unattended)
      for (const scope of changedKeys(configuration.blocks, renamed.blocks)) refuseIfManaged(configuration, scope);
    return { ...plan, renames, renamed };
  };

  // The slow checks, DNS above all, come before the lock, for which ingest's discoveries also wait.
  const seen = await currentConfiguration(ctx);
  const planned = reviewed(seen);
  refuseIfStale(change.ifMatch, etagIn(seen), change.subject);
  const egress = await egressProblemsOfChange(planned.renamed, planned.after, ctx.settings, change.reachedAt);
  refuseIfWrong(withProblems(planned, egress));
  if (change.dryRun) {
    const cautions = await backlogCautions(ctx, planned.renamed, planned.after, seen);
    return { ...resultOf(seen, planned), shownOnce: {}, cautions };
  }
  if (isUnchanged(seen, planned.after)) return resultOf(seen, planned);

  const { result, rewrites } = await ctx.db.transaction(async (tx) => {
    await lockConfiguration(tx);
    const locked = await currentConfiguration(ctx);
    const overtaken = locked.version !== seen.version;
    if (overtaken && etagIn(locked) !== etagIn(seen)) throw stale(change.subject);
    const [before, plan] = overtaken ? [locked, reviewed(locked)] : [seen, planned];
    refuseIfWrong(plan);
    await storeRecords(tx.sql, before, plan.after);
    await storeBlocks(tx.sql, ctx.keyring, before, plan.after);
    await storeWatches(tx.sql, before, plan.after);
    for (const rename of plan.renames) await renameLanes(tx, before, rename);
    const orders = await syncLanes(tx, plan.renamed, plan.after);
    await storeRenamedLevels(tx.sql, ctx.keyring, before, plan.renamed);
    await bumpConfigVersion(tx);
    const rewrites = await beginRewrites(tx.sql, orders);
    await storeDeleted(tx.sql, ctx.keyring, plan.renamed, plan.after);
    await storeSources(tx.sql, ctx.keyring, before, plan.after);
    const { action, subject } = change;
    await recordAudit(tx, actor, { action, subject, ...auditedSides(before, plan.after) });
    return { result: resultOf(before, plan), rewrites };
  });
  await takeFirstSteps(ctx, rewrites);
  return result;
}

function resultOf(
  before: Configuration,
  { after, renames, renamed, generated = [], warnings = [] }: RenamingPlan,
): EditResult {
  const shownOnce = generated.length > 0 ? { signing_secrets: Object.fromEntries(generated) } : {};
  return { before, after, renames, renamed, warnings, shownOnce, cautions: [] };
}

/** A renamed target is listed as that, and by its new name where more of it changes. */
export function diffOfEdit({ renames, renamed, after, cautions, warnings }: EditResult): Diff {
  const diff = diffOf(renamed, after, [...cautions, ...cautionsOf(renamed, after)]);
  diff.warnings = [...warnings, ...warningsOf(renamed, after)];
  return renames.length > 0 ? { ...diff, changed: true, renames } : diff;
}

/** Keyed, because the value holds secrets and viewers see the tag. */
export function etagOf(ctx: Context, value: unknown): string {
  const hmac = createHmac("sha256", ctx.keyring.derive("etag")).update(JSON.stringify(value ?? null));
  return `"${hmac.digest("base64url").slice(0, 22)}"`;
}

/** A proxy that compresses an answer marks its tag as weak, or adds a suffix such as `-gzip`. */
export function refuseIfStale(ifMatch: WriteOptions["ifMatch"], etag: string, subject: string): void {
  if (ifMatch && ifMatch.trim() !== "*" && !ifMatch.includes(etag.slice(1, -1))) throw stale(subject);
}

function stale(subject: string): TierhookError {
  return new TierhookError("stale", `Someone else changed ${subject} meanwhile. Read it again and repeat your change.`);
}

export function refuseIfManaged(configuration: Configuration, scope: Scope): void {
  if (!configuration.managed.has(scope)) return;
  throw new TierhookError("managed", `${scope} is managed by TIERHOOK_CONFIG_FILE. Edit that file and send SIGHUP.`);
}
