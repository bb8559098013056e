import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";
import { Code } from "./copy";

/** A sentence from a schema's description, in which backticks mark code. */
export function Prose({ text }: { text: string }): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one sentence never move
  return text.split("`").map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}

export function Kbd({ className, ...props }: ComponentProps<"kbd">): ReactNode {
  const look = "inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border bg-surface px-1";
  return <kbd className={cn(look, "font-sans text-xs text-faint", className)} {...props} />;
}
