import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { FirstFew } from "@/components/ui/disclosure";
import { capital } from "@/components/ui/format";
import { Notice } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import type { Diff, FieldChange, TargetChange } from "@/lib/config-edit/diff";
import { kindOf, type NamedScope, scopeName } from "./scopes";
import { describeValue, fieldLabel } from "./values";

const TONES = { added: "good", removed: "bad", changed: "neutral" } as const;
type Words = Record<TargetChange["change"], string>;
const WRITTEN: Words = { added: "Added", removed: "Removed", changed: "Changed" };
const FIRING: Words = { added: "Starts firing", removed: "Stops firing", changed: "Changes" };

/** Bookkeeping that follows from the other changes. */
const UNSAID = ["name", "define", "target_key", "key_set"];
const AND = new Intl.ListFormat("en-GB");

/** What a change costs, and what in it may be a mistake. */
export function Cautions({ diff: { cautions, warnings } }: { diff: Diff }): ReactNode {
  return <Remarks lines={[...cautions, ...warnings]} few={8} />;
}

/** Sentences of warning, each once. */
export function Remarks({ lines, ...fold }: { lines: string[]; few: number; more?(count: number): string }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Notice tone="warn">
      <FirstFew items={[...new Set(lines)]} {...fold}>
        {(line) => <p key={line}>{line}</p>}
      </FirstFew>
    </Notice>
  );
}

/** Which scopes a change reaches, and what then fires differently there. */
export function Effects({ diff: { effects, effects_left_out } }: { diff: Diff }): ReactNode {
  if (effects.length === 0) return <p className="text-muted">Nothing fires differently for any pair or account.</p>;
  return (
    <div className="space-y-3">
      <FirstFew items={effects} few={20} more={(count) => `Show ${plural(count, "more group")}`}>
        {({ scopes, targets }) => (
          <Group key={scopes[0]?.scope} head={<Reach scopes={scopes} />}>
            <TargetChanges targets={targets} words={FIRING} />
          </Group>
        )}
      </FirstFew>
      {effects_left_out && (
        <p className="text-muted">Too many to list: it also changes {plural(effects_left_out, "other scope")}.</p>
      )}
    </div>
  );
}

/** What a change writes: level by level, then the sources, the watches and the event types. */
export function Writes({ diff: { levels, sources, watches, event_types } }: { diff: Diff }): ReactNode {
  return (
    <div className="space-y-3">
      <FirstFew items={levels} few={20} more={(count) => `Show ${plural(count, "more level")}`}>
        {(level) => (
          <Group
            key={level.scope}
            head={<Heading change={level.change} words={WRITTEN} name={capital(scopeName(level))} />}
          >
            {level.fields.length > 0 && (
              <div className="px-3 py-2.5">
                <FieldChanges changes={level.fields} isNew={level.change === "added"} />
              </div>
            )}
            <TargetChanges targets={level.targets} words={WRITTEN} />
          </Group>
        )}
      </FirstFew>
      {Object.entries({ Sources: sources, Watches: watches })
        .filter(([, changes]) => changes.length > 0)
        .map(([title, changes]) => (
          <Group key={title} head={<p className="font-medium">{title}</p>}>
            <TargetChanges targets={changes} words={WRITTEN} />
          </Group>
        ))}
      {event_types.length > 0 && <p className="text-muted wrap-anywhere">New event types: {event_types.join(", ")}.</p>}
    </div>
  );
}

function Group({ head, children }: { head: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="divide-y overflow-hidden rounded-lg border">
      <div className="bg-canvas px-3 py-2">{head}</div>
      {children}
    </div>
  );
}

function Reach({ scopes }: { scopes: NamedScope[] }): ReactNode {
  const [first] = scopes;
  if (first && scopes.length === 1) return <p className="font-medium wrap-anywhere">{capital(scopeName(first))}</p>;
  const [pairs = [], accounts = [], globals = []] = ["pair", "account", "global"].map((kind) =>
    scopes.filter(({ scope }) => kindOf(scope) === kind),
  );
  const counts = [
    pairs.length > 0 && plural(pairs.length, "pair"),
    accounts.length > 0 && plural(accounts.length, "account"),
    globals.length > 0 && "global",
  ];
  return (
    <>
      <p className="font-medium">{AND.format(counts.filter((count) => count !== false))}</p>
      <p className="mt-1 flex flex-wrap items-center gap-1 text-xs">
        <FirstFew items={[...pairs, ...accounts]} few={6}>
          {({ scope, label }) => (
            <span key={scope} className="rounded border bg-surface px-1.5 py-px text-muted wrap-anywhere">
              {label}
            </span>
          )}
        </FirstFew>
      </p>
    </>
  );
}

function TargetChanges({ targets, words }: { targets: TargetChange[]; words: Words }): ReactNode {
  return targets.map(({ name, change, fields }) => (
    <div key={name} className="space-y-1.5 px-3 py-2.5">
      <Heading name={name} change={change} words={words} />
      {change !== "removed" && <FieldChanges changes={fields} isNew={change === "added"} />}
    </div>
  ));
}

function Heading({ name, change, words }: Pick<TargetChange, "name" | "change"> & { words: Words }): ReactNode {
  return (
    <p className="flex items-start justify-between gap-3">
      <span className="min-w-0 font-medium wrap-anywhere">{name}</span>
      <Badge tone={TONES[change]}>{words[change]}</Badge>
    </p>
  );
}

export function FieldChanges({ changes, isNew }: { changes: FieldChange[]; isNew?: boolean }): ReactNode {
  const rows = changes.filter(({ field }) => !UNSAID.includes(field));
  return (
    <dl className="space-y-1 empty:hidden">
      {rows.map(({ field, before, after }) => {
        const [was, is] = [before, after].map((value) => (value == null ? "Not set" : describeValue(field, value)));
        return (
          <div key={field} className="grid gap-x-3 sm:grid-cols-[10rem_minmax(0,1fr)]">
            <dt className="text-faint wrap-anywhere">{fieldLabel(field)}</dt>
            <dd>
              {!isNew && was !== is && (
                <>
                  <span className="text-faint">{was}</span>
                  <ArrowRight role="img" aria-label="becomes" className="mx-1.5 inline size-3 text-faint" />
                </>
              )}
              {is}
              {/* A new secret, or a template's new text, reads the same on both sides. */}
              {!isNew && was === is && <span className="text-faint"> (edited)</span>}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
