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
