import { BellOff, CircleAlert, HardDrive, type LucideIcon, OctagonPause, Play, Unplug } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { api } from "@/components/api/client";
import { useApi, useStatus } from "@/components/api/use-api";
import { TONES, type Tone } from "@/components/ui/badge";
import { Button, TextLink } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Code } from "@/components/ui/code";
import { FirstFew } from "@/components/ui/disclosure";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { EmergencyStop } from "@/lib/config/routing";
import type { MuteView } from "@/lib/controls/mutes";
import { describeStop, ResumeDialog } from "./emergency";

/** What must be known on every page: a lost connection, a full disk, no worker, an emergency stop, a mute. */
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
        <Banner icon={Unplug} title="Connection lost." tone="warn">
          {error.code === "database_unavailable" ? "Tierhook cannot reach its database." : error.message} This page
          keeps trying. {status && <RelativeTime lead="Last updated:" time={status.now} />}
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
        <StopBanner key={stop.scope} stop={stop} />
      ))}
      {Boolean(status?.mutes) && <Mutes />}
    </div>
  );
}

function StopBanner({ stop }: { stop: EmergencyStop }): ReactNode {
  const resume = (
    <Button size="sm" icon={Play} needs="operator" dialog={<ResumeDialog stop={stop} />}>
      Resume
    </Button>
  );
  return (
    <Banner icon={OctagonPause} title="Emergency stop." action={resume}>
      {describeStop(stop)}. {stop.started_by} stopped it <RelativeTime time={stop.started_at} />.
    </Banner>
  );
}

function Mutes(): ReactNode {
  const mutes = useApi("GET /api/mutes", { live: true }).data?.items ?? [];
  return (
    <div className="bg-info-tint">
      <FirstFew items={mutes} few={2} more={(count) => `Show ${plural(count, "more mute")}`}>
        {(mute) => <MuteBanner key={mute.id} mute={mute} />}
      </FirstFew>
    </div>
  );
}

/** The time of day, with the date unless that is today. */
function formatEnd(time: string): string {
  const end = new Date(time);
  const isToday = end.toDateString() === new Date().toDateString();
  return end.toLocaleString(undefined, { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}

function MuteBanner({ mute: { id, covers, until, problem_id } }: { mute: MuteView }): ReactNode {
  const lift = () => api("DELETE /api/mutes/{id}", { params: { id } });
  const action = (
    <Button size="sm" needs="operator" className="max-md:h-10" aria-label={`Lift the mute of ${covers}`} action={lift}>
      Lift
    </Button>
  );
  return (
    <Banner icon={BellOff} title="Muted:" tone="info" action={action}>
      {problem_id ? <TextLink href={`/problems?open=${problem_id}`}>{covers}</TextLink> : covers}, until{" "}
      {formatEnd(until)}.
    </Banner>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}

function Banner({ icon: Icon, title, tone = "bad", action, children }: BannerProps): ReactNode {
  return (
    <div role={tone === "info" ? "status" : "alert"} className={cn("border-b border-current/20", TONES[tone].tint)}>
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
