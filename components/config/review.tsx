// What comes before a change of the configuration: its dry run, the question about it, and why it was refused.

import { type ComponentProps, type ReactNode, useState } from "react";
import { ApiError } from "@/components/api/client";
import { TextLink } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/dialog";
import { FirstFew } from "@/components/ui/disclosure";
import { Checkbox, Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import type { FieldError } from "@/lib/base/errors";
import type { Diff } from "@/lib/config-edit/diff";
import type { Dependant } from "@/lib/config-edit/review";
import { Cautions } from "./diff";
import { configHref, scopeName } from "./scopes";

/** A refusal's faults in the change itself, and the dependants. Its `errors` end with one for each dependant. */
function reasonsOf(error: unknown): { own: FieldError[]; dependants: Dependant[] } {
  if (!(error instanceof ApiError)) return { own: [], dependants: [] };
  const dependants = (error.problem.dependants ?? []) as Dependant[];
  return { own: error.errors.slice(0, Math.max(error.errors.length - dependants.length, 0)), dependants };
}

/** The dependants that a refusal lists, if removing them would let the change through. Else it rethrows. */
export function removableIn(error: unknown): Dependant[] {
  const { own, dependants } = reasonsOf(error);
  if (own.length === 0 && dependants.length > 0 && dependants.every(({ removable }) => removable)) return dependants;
  throw error;
}

export interface DryRun {
  diff: Diff;
  dependants?: Dependant[];
  /** For the query of the real request. */
  remove_dependants?: true;
}

/** Makes a dry run. If only dependants refuse it, makes it again as if they were removed. */
export async function tryOut(dryRun: (remove_dependants?: true) => Promise<Diff>): Promise<DryRun> {
  try {
    return { diff: await dryRun() };
  } catch (error) {
    return { dependants: removableIn(error), remove_dependants: true, diff: await dryRun(true) };
  }
}

/** Asks whether the dependants may go, if there are any. A new list has to be agreed to again. */
export function useConsent(dependants: Dependant[] | undefined): { question: ReactNode; isWithheld: boolean } {
  const [agreedTo, agreeTo] = useState<Dependant[]>();
  if (!dependants) return { question: null, isWithheld: false };
  const question = (
    <Notice tone="warn" title="Lower levels depend on this">
      <p>These settings would stop working, so they have to go too:</p>
      <Dependants dependants={dependants} />
      <Field inline label="Remove them in the same step" className="mt-2.5 text-ink">
        <Checkbox checked={agreedTo === dependants} onCheckedChange={(on) => agreeTo(on ? dependants : undefined)} />
      </Field>
    </Notice>
  );
  return { question, isWithheld: agreedTo !== dependants };
}

/** Asks whether to make a change, with what its dry run says it costs and what has to go with it. */
export function Review({
  tried,
  disabled,
  children,
  ...dialog
}: ComponentProps<typeof ActionDialog> & { tried?: DryRun }): ReactNode {
  const consent = useConsent(tried?.dependants);
  const isBlocked = disabled || !tried?.diff.changed || consent.isWithheld;
  return (
    <ActionDialog cancel="Back" className="max-w-xl" disabled={isBlocked} {...dialog}>
      {tried && <Cautions diff={tried.diff} />}
      {consent.question}
      {children}
    </ActionDialog>
  );
}

/** Every reason why a change was refused, with links to the lower levels that stand in its way. */
export function SaveRefusal({ error, className }: { error: Error; className?: string }): ReactNode {
  const { own, dependants } = reasonsOf(error);
  const hasReasons = own.length + dependants.length > 0;
  return (
    <Notice tone="bad" title={hasReasons && "Nothing was saved"} className={className}>
      {!hasReasons && <span className="whitespace-pre-wrap wrap-anywhere">{error.message}</span>}
      <ErrorList errors={own} />
      {dependants.length > 0 && <p className="mt-1">This would break these settings. Change them first:</p>}
      <Dependants dependants={dependants} />
    </Notice>
  );
}

/** Each opens in a tab of its own, so that the change waits here meanwhile. */
function Dependants({ dependants }: { dependants: Dependant[] }): ReactNode {
  return (
    <FirstFew items={dependants} few={8}>
      {({ name, scope, label }) => (
        <TextLink key={`${scope}|${name}`} href={configHref(scope)} target="_blank" className="mt-1 block w-fit">
          {name} at {scopeName({ scope, label })}
        </TextLink>
      )}
    </FirstFew>
  );
}

export function ErrorList({ errors }: { errors: FieldError[] }): ReactNode {
  return (
    <FirstFew items={errors} few={20}>
      {({ path, message }) => (
        <p key={path + message} className="mt-1 wrap-anywhere">
          {message} {path && <code className="text-xs text-faint">{path}</code>}
        </p>
      )}
    </FirstFew>
  );
}
