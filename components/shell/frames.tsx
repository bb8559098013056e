// The frames of the pages that show without the dashboard around them.
import type { ReactNode } from "react";

export function Wordmark(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 text-base font-semibold tracking-tight">
      <svg viewBox="0 0 24 24" className="size-5.5" aria-hidden="true">
        <rect width="24" height="24" rx="6" className="fill-ink" />
        <path
          d="M6 7h12M9 11h6M12 11v4.5a2.25 2.25 0 0 1-4.5 0"
          className="fill-none stroke-inverse stroke-2"
          strokeLinecap="round"
        />
      </svg>
      Tierhook
    </span>
  );
}

interface EntranceProps {
  title: string;
  description?: ReactNode;
  footnote?: ReactNode;
  children: ReactNode;
}

/** The frame of the pages that come before signing in. */
export function Entrance({ title, description, footnote, children }: EntranceProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col gap-5 px-4 pt-[16dvh] pb-10">
      <title>{`${title} · Tierhook`}</title>
      <div className="flex justify-center">
        <Wordmark />
      </div>
      <div className="card p-6 shadow-control">
        <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
        {description && <p className="mt-1 text-muted">{description}</p>}
        <div className="mt-5 space-y-4">{children}</div>
      </div>
      {footnote && <p className="px-4 text-center text-xs/5 text-faint">{footnote}</p>}
    </main>
  );
}

interface DeadEndProps {
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** What shows in place of a page that is missing or failed. */
export function DeadEnd({ title, action, children }: DeadEndProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col items-center justify-center px-6 pb-24 text-center">
      <title>Tierhook</title>
      <Wordmark />
      <h1 className="mt-8 text-xl font-semibold">{title}</h1>
      <p className="mt-2 mb-6 text-muted">{children}</p>
      {action}
    </main>
  );
}
