import type { Context } from "@/lib/context";
import { egressProblemsOfChange } from "./check";
import { requireScope } from "./configuration";
import { currentConfiguration } from "./current";
import { effectiveAt, planTarget } from "./edit-target";
import type { EffectiveTarget } from "./fields";
import { inheritedResolution } from "./resolve";
import { refuseIfWrong, review, withProblems } from "./review";
import type { Scope } from "./scope";
import { isTable } from "./text";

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
