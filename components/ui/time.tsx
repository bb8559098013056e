import { type ReactNode, useState } from "react";
import { useClock } from "@/components/api/clock";
import { formatDuration, formatExactTime } from "./format";
import { Tooltip } from "./tooltip";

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
  /** Words that go before it, such as "last event". */
  lead?: string;
}

/** A time in words that keep up with the clock. Pointing at it or tapping it shows the exact local time. */
export function RelativeTime({ time, wording = "relative", lead }: Props): ReactNode {
  const [exact, setExact] = useState(false);
  const words = useClock((now) => WORDINGS[wording](Math.floor((now - Date.parse(time)) / 1000)), "");
  return (
    <>
      {lead && `${lead} `}
      <time
        dateTime={time}
        className="relative whitespace-nowrap tabular-nums"
        onPointerEnter={(event) => event.pointerType === "mouse" && setExact(true)}
        onPointerLeave={(event) => event.pointerType === "mouse" && setExact(false)}
        onPointerUp={(event) => event.pointerType !== "mouse" && setExact(true)}
      >
        {words}
        {exact && (
          <Tooltip open content={formatExactTime(time)} onOpenChange={setExact}>
            <span className="pointer-events-none absolute inset-0" />
          </Tooltip>
        )}
      </time>
    </>
  );
}
