import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge";
import { cn } from "./cn";

const LOOKS = {
  neutral: { Icon: Info, box: "bg-sunken", icon: "text-faint" },
  info: { Icon: Info, box: "border-info/20 bg-info-tint", icon: "text-info" },
  good: { Icon: CircleCheck, box: "border-good/20 bg-good-tint", icon: "text-good" },
  warn: { Icon: TriangleAlert, box: "border-warn/20 bg-warn-tint", icon: "text-warn" },
  bad: { Icon: CircleAlert, box: "border-bad/20 bg-bad-tint", icon: "text-bad" },
};

interface Props {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A sentence or two that stands out: what happened, and what to do about it. */
export function Notice({ tone = "neutral", title, action, className, children }: Props): ReactNode {
  const { Icon, box, icon } = LOOKS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={cn("flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border px-3 py-2.5", box, className)}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon className={cn("mt-0.5 size-4 shrink-0", icon)} />
        <div className="min-w-0 flex-1">
          {title && <p className="font-medium">{title}</p>}
          {children && <div className="text-muted">{children}</div>}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 max-md:ml-6.5">{action}</div>}
    </div>
  );
}
