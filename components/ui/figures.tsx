import Link from "next/link";
import type { ReactNode } from "react";
import { cn } from "./cn";

/** Four `Figure`s side by side, or two by two on a phone. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return <div className="card grid grid-cols-2 gap-px overflow-hidden bg-line md:grid-cols-4">{children}</div>;
}

interface Props {
  name: string;
  note?: ReactNode;
  /** The list that it counts. */
  href?: string;
  children: ReactNode;
}

export function Figure({ name, note, href, children }: Props): ReactNode {
  const look = "min-w-0 bg-surface px-4 py-3";
  const content = (
    <>
      <p className="text-xs font-medium text-faint">{name}</p>
      <p className="mt-1 flex flex-wrap items-baseline gap-x-2">
        <span className="text-xl font-semibold tabular-nums">{children}</span>
        {note && <span className="text-xs text-faint">{note}</span>}
      </p>
    </>
  );
  if (!href) return <div className={look}>{content}</div>;
  return (
    <Link href={href} className={cn(look, "-outline-offset-2 hover:bg-canvas")}>
      {content}
    </Link>
  );
}
