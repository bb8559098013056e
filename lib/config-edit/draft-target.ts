import type { Context } from "@/lib/base/context";
import { isTable } from "@/lib/base/text";
import { requireScope } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import { inheritedResolution } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { egressProblemsOfChange } from "./check";
import { effectiveAt, planTarget } from "./edit-target";
import { refuseIfWrong, review, withProblems } from "./review";

/**
 * What a target would be at the scope if it were saved, with the secrets it keeps or inherits. Nothing is stored,
 * so `define` and `events` may be left out, and what a save would break at lower levels does not matter.
 */
export async function resolveDraft(ctx: Context, scope: Scope, target: unknown): Promise<EffectiveTarget> {
  const configuration = await currentConfiguration(ctx);
  requireScope(configuration, scope);
  const inherited = inheritedResolution(configuration, scope).outcomes;
  const isNew = isTable(target) && !inherited.has(target.name as string);
  const input = isNew ? { define: true, events: ["webhook.test"], ...target } : target;
  const draft = planTarget(configuration, scope, input);
  const egress = await egressProblemsOfChange(configuration, draft.after, ctx.settings);
  const { problems, ...plan } = withProblems(review(configuration, draft, ctx.settings), egress);
  refuseIfWrong({ ...plan, problems: problems?.filter((problem) => problem.scope === scope) });
  return effectiveAt(draft.after, scope, draft.name);
}
