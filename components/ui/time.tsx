"use client";

import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useClock } from "@/components/api/clock";
import { formatDuration, formatExactTime } from "./format";

const WORDINGS = {
  relative: (ago: number) =>
    ago < -2 ? `in ${formatDuration(-ago)}` : ago < 5 ? "just now" : `${formatDuration(ago)} ago`,
  elapsed: (ago: number) => formatDuration(Math.max(ago, 1)),
  due: (ago: number) => (ago <= -1 ? `in ${formatDuration(-ago)}` : "now"),
};

interface Props {
  time: string;
  /** `relative` reads "3 min ago" or "in 3 min", `elapsed` "3 min", and `due` "in 3 min" and then "now". */
  wording?: keyof typeof WORDINGS;
}

/** A time in words that keep up with the clock. Pointing at it or tapping it shows the exact local time. */
export function RelativeTime({ time, wording = "relative" }: Props): ReactNode {
  const [exact, setExact] = useState(false);
  const words = useClock((now) => WORDINGS[wording](Math.floor((now - Date.parse(time)) / 1000)), "");
  return (
    <time
      dateTime={time}
      className="relative whitespace-nowrap tabular-nums"
      onPointerEnter={(event) => event.pointerType === "mouse" && setExact(true)}
      onPointerLeave={(event) => event.pointerType === "mouse" && setExact(false)}
      onPointerUp={(event) => event.pointerType !== "mouse" && setExact(true)}
    >
      {words}
      {exact && (
        <Popover.Root open onOpenChange={setExact}>
          <Popover.Anchor asChild>
            <span className="absolute inset-0" />
          </Popover.Anchor>
          <Popover.Portal>
            <Popover.Content
              role="tooltip"
              side="top"
              sideOffset={6}
              collisionPadding={8}
              onOpenAutoFocus={(event) => event.preventDefault()}
              className="pointer-events-none z-60 rounded-md bg-ink px-2 py-1 text-xs text-inverse shadow-overlay"
            >
              {formatExactTime(time)}
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
      )}
    </time>
  );
}
