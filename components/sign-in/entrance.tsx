import type { ReactNode } from "react";
import { Wordmark } from "@/components/shell/wordmark";

interface Props {
  title: string;
  description?: ReactNode;
  footnote?: ReactNode;
  children: ReactNode;
}

/** The frame of the pages that come before signing in. */
export function Entrance({ title, description, footnote, children }: Props): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col gap-5 px-4 pt-[16dvh] pb-10">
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
