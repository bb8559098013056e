import Link from "next/link";
import type { ReactNode } from "react";
import { ApiError } from "@/components/api/client";
import { FirstFew } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { formatCount } from "@/lib/base/counts";
import type { FieldError } from "@/lib/base/errors";
import type { Dependant } from "@/lib/config-edit/review";
import { configHref, scopeName } from "./scopes";

const more = (count: number): string => `and ${formatCount(count)} more`;

/** Every reason why a change was refused, with the way to the lower levels that stand in its way. */
export function SaveRefusal({ error, className }: { error: Error; className?: string }): ReactNode {
  const { errors = [], dependants = [] } = (error instanceof ApiError ? error.problem : {}) as {
    errors?: FieldError[];
    dependants?: Dependant[];
  };
  const own = errors.slice(0, Math.max(errors.length - dependants.length, 0));
  if (errors.length === 0) {
    return (
      <Notice tone="bad" className={className}>
        <span className="whitespace-pre-wrap wrap-anywhere">{error.message}</span>
      </Notice>
    );
  }
  return (
    <Notice tone="bad" title="Nothing was saved" className={className}>
      <ErrorList errors={own} />
      <FirstFew items={dependants} few={8} more={more}>
        {(dependant) => (
          <p key={`${dependant.scope}|${dependant.name}`} className="mt-1 wrap-anywhere">
            This would break{" "}
            <Link href={configHref(dependant.scope)} prefetch={false} className="link">
              {dependant.name} at {scopeName(dependant)}
            </Link>
            . Change that first.
          </p>
        )}
      </FirstFew>
    </Notice>
  );
}

export function ErrorList({ errors }: { errors: FieldError[] }): ReactNode {
  return (
    <FirstFew items={errors} few={20} more={more}>
      {({ path, message }) => (
        <p key={path + message} className="mt-1 wrap-anywhere">
          {message} {path && <code className="text-xs text-faint">{path}</code>}
        </p>
      )}
    </FirstFew>
  );
}
