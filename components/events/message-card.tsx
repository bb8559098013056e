import type { ReactNode } from "react";
import { State, type Tone } from "@/components/ui/badge";
import type { EventLevel, Wording } from "@/lib/events/wording";

export const LEVEL_LOOKS: Record<EventLevel, [Tone, string]> = {
  urgent: ["bad", "Urgent"],
  problem: ["warn", "Problem"],
  good: ["good", "Good news"],
  info: ["info", "Information"],
  quiet: ["neutral", "Quiet"],
};

export function LevelState({ level }: { level: EventLevel }): ReactNode {
  return <State tone={LEVEL_LOOKS[level][0]}>{LEVEL_LOOKS[level][1]}</State>;
}

/** A message much as a phone shows it. */
export function MessageCard({ from, title, message, level, link }: Wording & { from: string }): ReactNode {
  return (
    <figure aria-label="Message" className="space-y-1 rounded-xl border bg-raised p-3.5 shadow-control">
      <div className="flex justify-between pb-0.5 text-xs text-faint">
        {from} {level && <LevelState level={level} />}
      </div>
      {title && <p className="font-semibold wrap-anywhere">{title}</p>}
      {message && <p className="whitespace-pre-wrap text-muted wrap-anywhere">{message}</p>}
      {link && (
        <a href={link} target="_blank" rel="noreferrer" className="block truncate py-1 text-xs underline">
          {link}
        </a>
      )}
    </figure>
  );
}
