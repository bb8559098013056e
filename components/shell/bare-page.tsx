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

interface Props {
  title: string;
  description?: ReactNode;
  footnote?: ReactNode;
  children: ReactNode;
}

/** The frame of a page that shows without the dashboard around it: before signing in, or when one is missing or failed. */
export function BarePage({ title, description, footnote, children }: Props): ReactNode {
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
