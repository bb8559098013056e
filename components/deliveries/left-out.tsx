import type { ReactNode } from "react";
import { FirstFew } from "@/components/ui/first-few";
import { formatCount } from "@/lib/base/counts";
import type { LeftOut } from "@/lib/controls/bulk/schemas";

/** The matches that a replay does not take, with the reason and the way out. */
export function LeftOutReasons({ reasons }: { reasons: LeftOut[] }): ReactNode {
  return (
    <FirstFew items={reasons} few={3} more={(count) => `${formatCount(count)} more`}>
      {({ count, cause, next_step }) => (
        <p key={`${cause} ${count}`} className="font-normal wrap-anywhere">
          {formatCount(count)} cannot be sent. {cause} {next_step}
        </p>
      )}
    </FirstFew>
  );
}
