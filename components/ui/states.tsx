import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Resource } from "@/components/api/use-api";
import { TONES, type Tone } from "./badge";
import { Button } from "./button";
import { cn } from "./cn";

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A sentence or two that stands out: what happened, and what to do about it. */
export function Notice({ tone = "neutral", title, action, className, children }: NoticeProps): ReactNode {
  const { Icon, tint } = TONES[tone];
  const look = "flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border border-current/20 px-3 py-2.5";
  return (
    <div role={tone === "bad" ? "alert" : "status"} className={cn(look, tint, className)}>
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon className="mt-0.5 size-4 shrink-0" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          {title && <p className="font-medium text-ink">{title}</p>}
          {children && <div className="text-muted">{children}</div>}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 empty:hidden max-md:ml-6.5">{action}</div>}
    </div>
  );
}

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
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2 empty:hidden">{action}</div>}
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

interface LoadedProps<Data> {
  resource: Resource<Data>;
  children(data: Data): ReactNode;
}

/** Shows a resource's data, or that it is loading or failed. An outage keeps the data: the shell's banner tells of it. */
export function Loaded<Data>({ resource: { data, error, reload }, children }: LoadedProps<Data>): ReactNode {
  if (error && (data === undefined || !error.isOutage)) {
    const retry = (
      <Button size="sm" onClick={reload}>
        Try again
      </Button>
    );
    return (
      <Notice tone="bad" title="This could not be loaded" action={retry}>
        {error.message}
      </Notice>
    );
  }
  return data === undefined ? <LoadingState /> : children(data);
}

interface LoadedListProps<Item> {
  resource: Resource<{ items: Item[] }>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

export function LoadedList<Item>({ resource, empty, children }: LoadedListProps<Item>): ReactNode {
  return <Loaded resource={resource}>{({ items }) => (items.length === 0 ? empty : children(items))}</Loaded>;
}
