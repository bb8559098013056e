import type { ReactNode } from "react";
import { cn } from "@/components/ui/cn";

interface Props {
  label: string;
  value: string;
  /** Whether this level sets it. What is inherited is grey. */
  isOwn: boolean;
  /** Where it comes from. */
  note?: ReactNode;
  /** Override or Reset. */
  children?: ReactNode;
}

export function ValueRow({ label, value, isOwn, note, children }: Props): ReactNode {
  return (
    <div className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-x-3 lg:grid-cols-[8rem_minmax(0,1fr)]">
      <dt className="text-faint">{label}</dt>
      <dd className="flex flex-wrap items-baseline justify-between gap-x-4">
        <span className={cn("min-w-0 wrap-anywhere lg:flex-1", !isOwn && "text-faint")}>{value}</span>
        <span className="flex min-w-0 items-baseline gap-3 text-xs text-faint empty:hidden lg:max-w-1/2">
          {note && <span className="min-w-0 wrap-anywhere">{note}</span>}
          {children}
        </span>
      </dd>
    </div>
  );
}
