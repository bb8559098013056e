import { LoaderCircle, Pencil, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAction, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Cautions } from "@/components/config/diff";
import { Hearers } from "@/components/config/hearers";
import { MessageCard } from "@/components/events/message-card";
import { State } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { ActionDialog, SidePanel } from "@/components/ui/dialog";
import { CheckField, SelectField } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import { LEVEL_WORDS, levelOfSource } from "@/server/api/source-words";
import { Setup } from "./setup";
import { type Source, type SourceDetail, useKind, useWatchesOn } from "./source";
import { SourceForm } from "./source-form";
import { SourceWatches, WatchState } from "./watches";

/** One source, in the order in which it is set up. */
export function SourcePanel({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const resource = useApi("GET /api/sources/{id}", { params: { id }, live: 1500 });
  const { data } = resource;
  const kind = useKind(data?.kind);
  const isAdmin = useCan("admin");
  const summary = data && (
    <div className="flex flex-wrap gap-x-4">
      <SourceState source={data} />
      {kind?.label}
    </div>
  );
  return (
    <SidePanel
      title={data?.name ?? "Source"}
      description={summary}
      footer={isAdmin && data && <SourceActions source={data} onDeleted={onClose} />}
      onClose={onClose}
    >
      <Loaded resource={resource}>
        {(source) => (
          <>
            {source.managed && (
              <Notice>The configuration file owns this source. Only its address can change here.</Notice>
            )}
            <Setup source={source} />
            <Heard source={source} />
            {kind && <LevelChoice source={source} isFreeText={kind.free_text} />}
            <Section title="Who should hear of it?">
              {isAdmin ? (
                <Hearers scope={source.scope} pattern={`${source.name}.*`} />
              ) : (
                <p className="text-muted">{source.targets.join(", ") || "No target asks for its events yet."}</p>
              )}
            </Section>
            <SourceWatches source={source} />
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}

function Heard({ source }: { source: SourceDetail }): ReactNode {
  const { name, enabled, counts, last_heard_at, last_event, refusals } = source;
  const message = last_event?.message;
  const tally = [
    plural(counts.accepted, "event"),
    plural(counts.duplicates, "repeat"),
    plural(counts.refused, "refused request"),
  ];
  const seeAll = last_event && (
    <ButtonLink size="sm" href={withQuery("/events", { event: `${name}.*` })}>
      See its events
    </ButtonLink>
  );
  return (
    <Section
      title="What it has sent"
      description={(last_heard_at || counts.refused > 0) && tally.join(" · ")}
      actions={seeAll}
    >
      <div className="space-y-2.5" aria-live="polite">
        {!enabled && <Notice>It is disabled, so its requests are refused.</Notice>}
        {enabled && !last_heard_at && (
          <p className="flex items-center gap-2 text-muted">
            <LoaderCircle className="size-3.5 motion-safe:animate-spin" /> Waiting for the first request…
          </p>
        )}
        {message && (
          <MessageCard from="Tierhook" {...message} message={message.body} link={message.link ?? undefined} />
        )}
      </div>
      {last_heard_at && (
        <p className="mt-2 text-xs text-faint">
          Last heard <RelativeTime time={last_heard_at} />
          {last_event && (
            <>
              , as <Code>{last_event.type}</Code>
            </>
          )}
        </p>
      )}
      {refusals.slice(0, 5).map(({ address, detail, count, last_at }) => (
        <Notice key={address + detail} tone="warn" title={detail} className="mt-2.5">
          {plural(count, "request")} from {address} refused, the last <RelativeTime time={last_at} />.
        </Notice>
      ))}
    </Section>
  );
}

/** Of a sender that says itself how bad its news is, only `urgent` changes anything. */
const STATED_LEVELS = { unset: "As bad as it says", urgent: "Always urgent" };

function LevelChoice({ source, isFreeText }: { source: SourceDetail; isFreeText: boolean }): ReactNode {
  const save = useAction((chosen: string) => {
    const level = chosen === "unset" ? null : (chosen as SourceDetail["level"]);
    return api("PATCH /api/sources/{id}", { params: { id: source.id }, body: { level } });
  });
  const isEditable = useCan("admin") && !source.managed;
  const choices = Object.entries(isFreeText ? LEVEL_WORDS : STATED_LEVELS);
  const label = isFreeText ? "A message that does not say how bad it is counts as" : "Its bad news is";
  return (
    <SelectField
      label={label}
      className="-mt-3"
      value={levelOfSource(source)}
      options={choices.filter(([level]) => level !== "unset" || source.kind !== "mail")}
      disabled={!isEditable}
      onValueChange={save.run}
    />
  );
}

export function SourceState({ source }: { source: Source }): ReactNode {
  const watches = useWatchesOn(source);
  const { enabled, refusals, last_heard_at, kind, mail_port, watch } = source;
  if (!enabled) return <State>Disabled</State>;
  if (refusals.some(({ last_at }) => last_at > (last_heard_at ?? ""))) return <State tone="bad">Being refused</State>;
  if (!source.key_set) return <State tone="warn">No address</State>;
  if (kind === "mail" && !mail_port) return <State tone="warn">No mail port</State>;
  if (watch?.enabled) return <WatchState watch={watch} />;
  if (watches.some(({ state }) => state === "missed")) return <State tone="bad">Gone quiet</State>;
  return last_heard_at ? <State tone="good">Heard from</State> : <State>Waiting</State>;
}

interface ActionsProps {
  source: Source;
  onDeleted(): void;
}

function SourceActions({ source, onDeleted }: ActionsProps): ReactNode {
  const watches = useWatchesOn(source);
  const { id, name, enabled, managed } = source;
  const setEnabled = (on: boolean) => api("PATCH /api/sources/{id}", { params: { id }, body: { enabled: on } });
  const disable = (
    <ActionDialog
      title={`Disable ${name}?`}
      description={`Its requests are refused until you enable it again.${watches.length > 0 ? " Its watches stay on." : ""}`}
      action="Disable source"
      onSubmit={() => setEnabled(false)}
    />
  );
  return (
    <>
      {!managed && (
        <Button variant="ghost" className="mr-auto" dialog={<DeleteSource source={source} onDeleted={onDeleted} />}>
          <Trash2 className="max-sm:hidden" /> Delete
        </Button>
      )}
      {!source.key_env && (
        <Button dialog={<RotateSource source={source} />}>
          <RefreshCw className="max-sm:hidden" /> Rotate
        </Button>
      )}
      {!managed && (
        <>
          {enabled ? (
            <Button dialog={disable}>Disable</Button>
          ) : (
            <Button action={() => setEnabled(true)}>Enable</Button>
          )}
          <Button dialog={<SourceForm source={source} />}>
            <Pencil className="max-sm:hidden" /> Edit
          </Button>
        </>
      )}
    </>
  );
}

function RotateSource({ source: { id, name } }: { source: Source }): ReactNode {
  const [atOnce, setAtOnce] = useState(false);
  return (
    <ActionDialog
      title={`Give ${name} a new address?`}
      description={atOnce ? "The old one is refused from now on." : "The old one works for 24 hours more."}
      action="Make a new address"
      onSubmit={() => api("POST /api/sources/{id}/rotate", { params: { id }, query: { at_once: atOnce } })}
    >
      <CheckField label="End the old address now" hint="Do so if it has leaked." onCheckedChange={setAtOnce} />
    </ActionDialog>
  );
}

function DeleteSource({ source: { id, name }, onDeleted }: ActionsProps): ReactNode {
  const deletion = useApi("GET /api/sources/{id}/deletion", { params: { id } }).data;
  const own = deletion?.watches.filter(({ change }) => change === "removed") ?? [];
  return (
    <ActionDialog
      danger
      title={`Delete ${name}?`}
      description={`Its address stops working for good, and ${name}.* is taken out of the targets' events. What it has sent stays.`}
      action="Delete source"
      onSubmit={() => api("DELETE /api/sources/{id}", { params: { id } }).then(onDeleted)}
    >
      {deletion && <Cautions diff={deletion} />}
      {own.length > 0 && <p>These watches are deleted with it: {own.map((watch) => watch.name).join(", ")}.</p>}
    </ActionDialog>
  );
}
