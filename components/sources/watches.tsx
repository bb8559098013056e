import { AlarmClock, Pencil, Power, Trash2 } from "lucide-react";
import { type ReactNode, use } from "react";
import { api } from "@/components/api/client";
import { useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Hearers } from "@/components/config/hearers";
import { useNamedScopes, withNames } from "@/components/config/scopes";
import { Badge, State } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ActionDialog, Dialog } from "@/components/ui/dialog";
import { ActionMenu } from "@/components/ui/menu";
import { CloseDialog } from "@/components/ui/show-dialog";
import { EmptyState, Notice } from "@/components/ui/states";
import { Table, Td, TimeTd, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { scheduleInWords } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";
import { runsInWords } from "@/server/api/source-words";
import { type Source, useWatches, useWatchesOn } from "./source";
import { type WatchDraft, WatchForm } from "./watch-form";

export function WatchTable({ watches }: { watches: WatchView[] }): ReactNode {
  const scopes = useNamedScopes();
  const missedFirst = watches.toSorted(
    (one, other) => Number(other.state === "missed") - Number(one.state === "missed"),
  );
  if (watches.length === 0) {
    return (
      <EmptyState icon={AlarmClock} title="No watches yet">
        A program that has died sends no failure. A watch notices the silence. A job with a schedule needs no other.
      </EmptyState>
    );
  }

  return (
    <Table label="Watches">
      {missedFirst.map((watch) => (
        <Tr key={watch.id} id={`watch-${watch.id}`}>
          <Td head="Watch" className="space-x-2">
            <span className="font-medium wrap-anywhere">{watch.name}</span>
            {watch.managed && <Badge tone="info">Managed</Badge>}
            {watch.level === "urgent" && <Badge>Urgent</Badge>}
          </Td>
          <Td head="State">
            <WatchState watch={watch} />
          </Td>
          <Td head="Expects" wide className="text-muted wrap-anywhere">
            {watch.events.join(" or ")} {watch.scope && `of ${withNames(watch.scope, scopes)}`} {scheduleInWords(watch)}
            <WatchNotes watch={watch} />
          </Td>
          <TimeTd label="Last seen" column="text-right" time={watch.last_seen_at} none="Never" />
          <TimeTd label="Due" column="text-right" time={watch.due_at} />
          <Td column="md:w-10" className="text-right max-md:ml-auto md:py-1.5">
            <WatchMenu watch={watch} />
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

/** The watches on one source or pair. With a `draft` and none yet, it offers one. */
function QuietWatches({ watches, draft }: { watches: WatchView[]; draft?: WatchDraft }): ReactNode {
  return (
    <div className="space-y-2.5 empty:hidden">
      {watches.map((watch) => (
        <div key={watch.id} className="card flex min-h-11 items-center gap-3 py-1.5 pr-2 pl-3">
          <AlarmClock className="size-4 shrink-0 text-faint" />
          <div className="min-w-0 flex-1 wrap-anywhere">
            Expects {watch.events.join(" or ")} {scheduleInWords(watch)}
            <WatchNotes watch={watch} />
          </div>
          <WatchState watch={watch} />
          <WatchMenu watch={watch} />
        </div>
      ))}
      <NobodyTold watches={watches} />
      {watches.length === 0 && draft && (
        <Button icon={AlarmClock} needs="admin" dialog={<WatchForm draft={draft} />}>
          Tell me if this goes quiet
        </Button>
      )}
    </div>
  );
}

export function SourceWatches({ source }: { source: Source }): ReactNode {
  return <QuietWatches watches={useWatchesOn(source)} draft={{ name: source.name, events: [`${source.name}.*`] }} />;
}

/** None is offered: the sync daemon sends nothing while a folder is idle, so a pair's silence is no bad sign. */
export function PairWatches({ scope }: { scope: string }): ReactNode {
  const watches = useWatches().data?.items ?? [];
  return <QuietWatches watches={watches.filter((watch) => watch.scope === scope)} />;
}

/** A job's runs, and why a watch may not do what was meant. That nobody is told has a notice of its own. */
function WatchNotes({ watch: { job, warnings, told } }: { watch: WatchView }): ReactNode {
  const runs = runsInWords(job?.run_seconds);
  return (
    <div className="text-xs text-faint">
      {job?.started_at && <RelativeTime lead="Started" time={job.started_at} />}
      {runs && <p>Last run took {runs}</p>}
      {told !== "no" && <p className="text-warn">{warnings.join(" ")}</p>}
    </div>
  );
}

export function NobodyTold({ watches }: { watches: WatchView[] }): ReactNode {
  const unheard = watches.filter(({ enabled, told }) => enabled && told === "no").map(({ name }) => name);
  if (unheard.length === 0) return null;
  const choose = (
    <Button size="sm" needs="admin" dialog={<WhoIsTold />}>
      Choose who is told
    </Button>
  );
  const which = unheard.length === 1 ? unheard[0] : `one of ${unheard.length} watches`;
  return (
    <Notice tone="warn" title={`Nobody would be told if ${which} is missed`} action={choose}>
      It would show only on these pages.
    </Notice>
  );
}

function WhoIsTold(): ReactNode {
  return (
    <Dialog title="Who should hear of a missed watch?" footer={<Button onClick={use(CloseDialog)}>Done</Button>}>
      <Hearers scope="global" pattern="tierhook.watch.*" />
    </Dialog>
  );
}

const LOOKS = {
  waiting: ["neutral", "Waiting"],
  running: ["info", "Running"],
  up: ["good", "Up"],
  ok: ["good", "OK"],
  failed: ["bad", "Failed"],
  missed: ["bad", "Missed"],
} as const;

export function WatchState({ watch: { state, job, enabled } }: { watch: WatchView }): ReactNode {
  const [tone, words] = LOOKS[job?.state ?? state];
  return <State tone={tone}>{enabled ? words : "Switched off"}</State>;
}

function WatchMenu({ watch }: { watch: WatchView }): ReactNode {
  const params = { id: watch.id };
  const flip = useAction(() => api("PATCH /api/watches/{id}", { params, body: { enabled: !watch.enabled } }));
  if (!useCan("admin") || watch.managed) return null;
  const remove = (
    <ActionDialog
      danger
      title={`Delete the watch ${watch.name}?`}
      description="Nobody is told then when its events stop."
      action="Delete watch"
      onSubmit={() => api("DELETE /api/watches/{id}", { params })}
    />
  );
  return (
    <ActionMenu
      trigger={`More for the watch ${watch.name}`}
      actions={[
        { label: "Edit", icon: Pencil, dialog: <WatchForm watch={watch} /> },
        { label: watch.enabled ? "Switch off" : "Switch on", icon: Power, onSelect: () => flip.run() },
        { label: "Delete", icon: Trash2, danger: true, dialog: remove },
      ]}
    />
  );
}
