import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Resource } from "@/components/api/use-api";
import { Button } from "./button";
import { cn } from "./cn";
import { Notice } from "./notice";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, className, children }: EmptyProps): ReactNode {
  return (
    <div className={cn("card flex flex-col items-center px-6 py-14 text-center", className)}>
      <Icon className="mb-3 size-9 rounded-lg border bg-canvas p-2 text-faint" />
      <p className="text-base font-medium">{title}</p>
      {children && <p className="mt-1 max-w-sm text-muted">{children}</p>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function LoadingState(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="card divide-y">
      {["w-2/5", "w-3/5", "w-1/3", "w-1/2"].map((width) => (
        <div key={width} className="px-4 py-4">
          <div className={cn("h-3 rounded bg-sunken motion-safe:animate-pulse", width)} />
        </div>
      ))}
    </div>
  );
}

function ErrorState({ error, onRetry }: { error: Error; onRetry(): void }): ReactNode {
  return (
    <Notice
      tone="bad"
      title="This could not be loaded"
      action={
        <Button size="sm" onClick={onRetry}>
          Try again
        </Button>
      }
    >
      {error.message}
    </Notice>
  );
}

interface LoadedProps<Data> {
  resource: Resource<Data>;
  children(data: Data): ReactNode;
}

/** Shows a resource's data, or that it is loading or failed. An outage keeps the data: the shell's banner tells of it. */
export function Loaded<Data>({ resource: { data, error, reload }, children }: LoadedProps<Data>): ReactNode {
  if (error && (data === undefined || !error.isOutage)) return <ErrorState error={error} onRetry={reload} />;
  return data === undefined ? <LoadingState /> : children(data);
}
