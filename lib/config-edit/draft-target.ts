import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import { requireScope } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import type { EffectiveTarget } from "@/lib/config/fields";
import { inheritedResolution } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { carriedAlong, fewOf, hostsOf, wordsFor } from "./cautions";
import { egressProblemsOfChange, touchedBy } from "./check";
import { effectiveAt, planTarget } from "./edit-target";
import { refuseIfWrong, review, withProblems } from "./review";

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
  const egress = await egressProblemsOfChange(configuration, draft.after, ctx.settings);
  const { problems, ...plan } = withProblems(review(configuration, draft, ctx.settings), egress);
  refuseIfWrong({ ...plan, problems: problems?.filter((problem) => problem.scope === scope) });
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
