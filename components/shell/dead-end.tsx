import type { ReactNode } from "react";
import { Wordmark } from "./wordmark";

interface Props {
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** What shows in place of a page that is missing or failed. */
export function DeadEnd({ title, action, children }: Props): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col items-center justify-center px-6 pb-24 text-center">
      <Wordmark />
      <h1 className="mt-8 text-xl font-semibold">{title}</h1>
      <p className="mt-2 mb-6 text-muted">{children}</p>
      {action}
    </main>
  );
}
