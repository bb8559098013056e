import type { ReactNode } from "react";
import { cn } from "@/components/ui/cn";

interface Props {
  label: string;
  value: string;
  /** Whether this level sets it. What is inherited is grey. */
  isOwn: boolean;
  /** Where it comes from. */
  note?: string | false;
  /** Keeps a column for Override or Reset, which are the children. */
  hasActions?: boolean;
  children?: ReactNode;
}

/** One line on a wide screen. On a narrow one the value goes under the rest. */
export function ValueRow({ label, value, isOwn, note, hasActions, children }: Props): ReactNode {
  return (
    <div className="flex items-baseline gap-x-3 max-sm:flex-wrap">
      <dt className="shrink-0 text-faint max-sm:text-xs max-sm:font-medium sm:w-32">{label}</dt>
      <dd className={cn("min-w-0 wrap-anywhere max-sm:order-1 max-sm:w-full sm:flex-1", !isOwn && "text-faint")}>
        {value}
      </dd>
      <dd className="flex min-w-0 items-baseline justify-end gap-3 text-xs text-faint max-sm:flex-1 sm:max-w-2/5">
        {note && (
          <span title={note} className="truncate">
            {note}
          </span>
        )}
        {hasActions && <span className="w-13 shrink-0 text-right">{children}</span>}
      </dd>
    </div>
  );
}
