import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

/** Each tone's text on its tint, the colour of its dot, and its icon. */
export const TONES = {
  neutral: { tint: "bg-sunken text-muted", mark: "border-[1.5px] border-control", Icon: Info },
  good: { tint: "bg-good-tint text-good", mark: "bg-good-mark", Icon: CircleCheck },
  warn: { tint: "bg-warn-tint text-warn", mark: "bg-warn-mark", Icon: TriangleAlert },
  bad: { tint: "bg-bad-tint text-bad", mark: "bg-bad-mark", Icon: CircleAlert },
  info: { tint: "bg-info-tint text-info", mark: "bg-info-mark", Icon: Info },
};
export type Tone = keyof typeof TONES;

type Props = ComponentProps<"span"> & { tone?: Tone };

/** A short label on a tint. */
export function Badge({ tone = "neutral", className, ...props }: Props): ReactNode {
  const look = "inline-flex h-5 max-w-full items-center gap-1 whitespace-nowrap rounded px-1.5 text-xs font-medium";
  return <span className={cn(look, "[&_svg]:size-3", TONES[tone].tint, className)} {...props} />;
}

/** A state in words, after a dot of its colour. */
export function State({ tone = "neutral", className, children, ...props }: Props): ReactNode {
  return (
    <span className={cn("inline-flex items-center gap-2 whitespace-nowrap align-top", className)} {...props}>
      <span className={cn("size-2 shrink-0 rounded-full", TONES[tone].mark)} />
      {children}
    </span>
  );
}
