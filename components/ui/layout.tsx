import { Fragment, type ReactNode } from "react";
import { formatCount } from "@/lib/base/counts";
import { Link } from "./button";
import { cn } from "./cn";

interface Heading {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, description, actions }: Heading): ReactNode {
  return (
    <div className="mb-6 flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-72">
        <h1 className="text-xl font-semibold">{title}</h1>
        {description && <div className="mt-1 text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2 empty:hidden">{actions}</div>}
    </div>
  );
}

interface SectionProps extends Heading {
  className?: string;
  children: ReactNode;
}

export function Section({ title, description, actions, className, children }: SectionProps): ReactNode {
  return (
    <section className={cn("min-w-0", className)}>
      <div className="mb-2.5 flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-32">
          <h2 className="text-base font-semibold">{title}</h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2 empty:hidden">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export type FactList = Record<string, ReactNode>;

/** Names and values in two columns. A name without a value is left out. */
export function Facts({ facts, className }: { facts: FactList; className?: string }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl className={cn("grid grid-cols-[7rem_minmax(0,1fr)] gap-x-4 gap-y-2", className)}>
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="text-faint">{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Four `Figure`s side by side, or two by two on a phone. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return <div className="card grid grid-cols-2 gap-px overflow-hidden bg-line md:grid-cols-4">{children}</div>;
}

interface FigureProps {
  name: string;
  value: number | string;
  note?: ReactNode;
  /** The list that it counts. */
  href?: string;
}

export function Figure({ href, ...text }: FigureProps): ReactNode {
  const look = "min-w-0 bg-surface px-4 py-3";
  const content = <FigureText {...text} />;
  if (!href) return <div className={look}>{content}</div>;
  return (
    <Link href={href} className={cn(look, "-outline-offset-2 hover:bg-canvas")}>
      {content}
    </Link>
  );
}

export function FigureText({ name, value, note }: Omit<FigureProps, "href">): ReactNode {
  return (
    <>
      <p className="text-xs font-medium text-faint">{name}</p>
      <p className="mt-1 flex flex-wrap items-baseline gap-x-2">
        <span className="text-xl font-semibold tabular-nums">
          {typeof value === "number" ? formatCount(value) : value}
        </span>
        {note && <span className="text-xs text-faint">{note}</span>}
      </p>
    </>
  );
}
