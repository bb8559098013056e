import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/components/ui/cn";

export type StepState = "done" | "current" | "later";

interface Props {
  number: number;
  title: string;
  state: StepState;
  description: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

const MARKS = { done: "bg-good-tint text-good", current: "bg-ink text-inverse", later: "border text-faint" };

export function Step({ number, title, state, description, action, children }: Props): ReactNode {
  return (
    <li aria-current={state === "current" ? "step" : undefined} className="flex gap-3.5 px-4 py-4 md:px-5">
      <span
        className={cn(
          "flex size-6 shrink-0 items-center justify-center rounded-full text-xs font-medium",
          MARKS[state],
        )}
      >
        {state === "done" ? <Check role="img" aria-label="Done" className="size-3.5" /> : number}
      </span>
      <div className="min-w-0 flex-1 space-y-3">
        <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2.5">
          <div className="min-w-0 flex-1 basis-64">
            <h3 className="text-base/6 font-medium">{title}</h3>
            <p className="text-muted wrap-anywhere">{description}</p>
          </div>
          {action && <div className="flex flex-wrap gap-2">{action}</div>}
        </div>
        {children}
      </div>
    </li>
  );
}
