import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

/** A small action within a line of text. It takes a press over more than it covers. */
export function TextButton({ className, ...props }: ComponentProps<"button">): ReactNode {
  const look = "link relative shrink-0 rounded-sm text-xs/5 text-muted after:absolute after:-inset-1.5 hover:text-ink";
  return <button type="button" className={cn(look, className)} {...props} />;
}
