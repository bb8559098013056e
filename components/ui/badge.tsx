import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

export type Tone = "neutral" | "good" | "warn" | "bad" | "info";

const TINTS: Record<Tone, string> = {
  neutral: "bg-sunken text-muted",
  good: "bg-good-tint text-good",
  warn: "bg-warn-tint text-warn",
  bad: "bg-bad-tint text-bad",
  info: "bg-info-tint text-info",
};
const MARKS: Record<Tone, string> = {
  neutral: "border-[1.5px] border-control",
  good: "bg-good-mark",
  warn: "bg-warn-mark",
  bad: "bg-bad-mark",
  info: "bg-info-mark",
};

type Props = ComponentProps<"span"> & { tone?: Tone };

/** A short label on a tint. */
export function Badge({ tone = "neutral", className, ...props }: Props): ReactNode {
  const look = "inline-flex h-5 max-w-full items-center gap-1 whitespace-nowrap rounded px-1.5 text-xs font-medium";
  return <span className={cn(look, "[&_svg]:size-3", TINTS[tone], className)} {...props} />;
}

/** A state in words, after a dot of its colour. */
export function State({ tone = "neutral", className, children, ...props }: Props): ReactNode {
  return (
    <span className={cn("inline-flex items-center gap-2 whitespace-nowrap align-top", className)} {...props}>
      <span className={cn("size-2 shrink-0 rounded-full", MARKS[tone])} />
      {children}
    </span>
  );
}
