import type { ReactNode } from "react";
import { State } from "./badge";

const LEVELS = {
  urgent: ["bad", "Urgent"],
  problem: ["warn", "Problem"],
  good: ["good", "Good news"],
  info: ["info", "Information"],
  quiet: ["neutral", "Quiet"],
} as const;

interface Props {
  message: { title: string; body: string; level: keyof typeof LEVELS; link?: string | null };
}

/** A message as a person sees it. */
export function MessageCard({ message: { title, body, level, link } }: Props): ReactNode {
  return (
    <figure aria-label="Message" className="rounded-xl border bg-raised p-3.5 shadow-control">
      <div className="flex justify-between text-xs text-faint">
        Tierhook <State tone={LEVELS[level][0]}>{LEVELS[level][1]}</State>
      </div>
      <p className="mt-1.5 font-semibold wrap-anywhere">{title}</p>
      <p className="mt-1 whitespace-pre-wrap text-muted wrap-anywhere">{body}</p>
      {link && <p className="mt-1 truncate text-xs text-faint">Opens {link}</p>}
    </figure>
  );
}
