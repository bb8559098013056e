"use client";

import { CircleAlert, HardDrive, type LucideIcon, OctagonPause, Unplug } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useStatus } from "@/components/api/use-status";
import { ResumeButton } from "@/components/emergency/resume-button";
import { describeStop } from "@/components/emergency/wording";
import { cn } from "@/components/ui/cn";
import { Code } from "@/components/ui/copy";
import { RelativeTime } from "@/components/ui/time";

/** What must be known on every page: a lost connection, a full disk, no worker, an emergency stop. */
export function Banners(): ReactNode {
  const { data: status, error } = useStatus();
  const signedOut = error?.code === "unauthenticated";
  const full = status?.attention.find(({ kind }) => kind === "disk_full");

  useEffect(() => {
    if (signedOut) location.assign(`/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }, [signedOut]);

  return (
    <div className="sticky top-12 z-20 max-h-[45dvh] overflow-y-auto lg:top-0 lg:z-30">
      {error && !signedOut && (
        <Banner icon={Unplug} title="Connection lost." className="bg-warn-tint text-warn">
          {error.code === "database_unavailable" ? "Tierhook cannot reach its database." : error.message}{" "}
          {status && (
            <>
              What you see was last updated <RelativeTime time={status.now} />.{" "}
            </>
          )}
          This page keeps trying.
        </Banner>
      )}
      {!error && full && (
        <Banner icon={HardDrive} title={full.message}>
          {full.next_step}
        </Banner>
      )}
      {status?.workers.length === 0 && (
        <Banner icon={CircleAlert} title="No worker is running.">
          Events are still taken in and kept, but nothing is sent. Start one with <Code>tierhook worker</Code>.
        </Banner>
      )}
      {status?.emergency_stops.map((stop) => (
        <Banner key={stop.scope} icon={OctagonPause} title="Emergency stop." action={<ResumeButton stop={stop} />}>
          {describeStop(stop)}. {stop.started_by} stopped it <RelativeTime time={stop.started_at} />.
        </Banner>
      ))}
    </div>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

function Banner({ icon: Icon, title, action, className, children }: BannerProps): ReactNode {
  return (
    <div role="alert" className={cn("border-b border-current/20 bg-bad-tint text-bad", className)}>
      <div className="mx-auto flex min-h-11 max-w-7xl items-center gap-2.5 px-4 py-2 md:px-8">
        <Icon className="size-4 shrink-0 max-md:mt-0.5 max-md:self-start" />
        <p className="min-w-0 flex-1 text-ink">
          <strong className="font-semibold">{title}</strong> {children}
        </p>
        {action}
      </div>
    </div>
  );
}
