import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

export function Kbd({ className, ...props }: ComponentProps<"kbd">): ReactNode {
  const look = "inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border bg-surface px-1";
  return <kbd className={cn(look, "font-sans text-xs text-faint", className)} {...props} />;
}
