"use client";

import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useAction, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Hearers } from "@/components/config/hearers";
import { MessageCard } from "@/components/events/message-card";
import { ButtonLink } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { SidePanel } from "@/components/ui/dialog";
import { Field, Select } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { QuietWatches } from "@/components/watches/quiet-watches";
import { plural } from "@/lib/base/counts";
import type { WatchView } from "@/lib/health/watches/read";
import { LEVEL_WORDS, levelOfSource } from "@/server/api/source-words";
import { Setup } from "./setup";
import { type SourceDetail, useKind, watchesOn } from "./source";
import { SourceActions } from "./source-actions";
import { SourceState } from "./source-table";

interface Props {
  id: string;
  watches: WatchView[];
  onClose(): void;
}

/** One source, in the order in which it is set up. */
export function SourcePanel({ id, watches, onClose }: Props): ReactNode {
  const resource = useApi("GET /api/sources/{id}", { params: { id }, live: 1500 });
  const { data } = resource;
  const kind = useKind(data?.kind);
  const isAdmin = useCan("admin");
  const summary = data && (
    <div className="flex flex-wrap gap-x-4">
      <SourceState source={data} watches={watches} />
      {kind?.label}
    </div>
  );
  return (
    <SidePanel
      title={data?.name ?? "Source"}
      description={summary}
      footer={isAdmin && data && <SourceActions source={data} watches={watchesOn(data, watches)} onDeleted={onClose} />}
      onClose={onClose}
    >
      <Loaded resource={resource}>
        {(source) => (
          <div className="space-y-7">
            {source.managed && (
              <Notice>The configuration file owns this source. Only its address can change here.</Notice>
            )}
            {kind && <Setup source={source} kind={kind} />}
            <Heard source={source} />
            {kind && <LevelChoice source={source} isFreeText={kind.free_text} />}
            <Section title="Who should hear of it?">
              {isAdmin ? (
                <Hearers scope={source.scope} pattern={`${source.name}.*`} />
              ) : (
                <p className="text-muted">{source.targets.join(", ") || "No target asks for its events yet."}</p>
              )}
            </Section>
            <QuietWatches
              watches={watchesOn(source, watches)}
              draft={{ name: source.name, events: [`${source.name}.*`] }}
            />
          </div>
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
  return (
    <Field
      label={isFreeText ? "A message that does not say how bad it is counts as" : "Its bad news is"}
      className="-mt-3"
    >
      <Select value={levelOfSource(source)} disabled={!isEditable} onChange={({ target }) => save.run(target.value)}>
        {choices
          .filter(([level]) => level !== "unset" || source.kind !== "mail")
          .map(([level, words]) => (
            <option key={level} value={level}>
              {words}
            </option>
          ))}
      </Select>
    </Field>
  );
}
