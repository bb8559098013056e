import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { FieldChanges } from "@/components/config/diff";
import { scopeName, useNamedScopes } from "@/components/config/scopes";
import { useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { usePanel } from "@/components/lists/panel";
import { SearchBox } from "@/components/lists/search-box";
import { Badge } from "@/components/ui/badge";
import { SidePanel } from "@/components/ui/dialog";
import { FirstFew } from "@/components/ui/disclosure";
import { Select } from "@/components/ui/field";
import { capital, formatExactTime } from "@/components/ui/format";
import { Facts, Section } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Row, RowButton, Table, Td, TimeTd } from "@/components/ui/table";
import type { AuditEntry } from "@/lib/access/audit/list";
import { ACTIONS, changesBetween, deedOf, idsIn } from "./audit-words";

export default function AuditLog(): ReactNode {
  const filters = useFilters(["q", "action"]);
  const [openId, open] = usePanel("entry");
  const scopes = useNamedScopes();

  /** A subject is a scope, a target's key, or a name. */
  function nameOf(subject: string): string {
    const [, scope = subject, target] = /^(global|account:.+|pair:.+)\|([^|]+)$/.exec(subject) ?? [];
    const known = scopes.find((one) => one.scope === scope);
    const named = known ? scopeName(known) : scope;
    return target ? `${target} at ${named}` : named;
  }

  const filter = (
    <Select
      aria-label="Action"
      value={filters.values.action ?? ""}
      options={[["", "Every action"], ...ACTIONS]}
      onValueChange={(action) => filters.set({ action })}
    />
  );
  return (
    <Section title="Audit log" description="Every change and control. It holds no secrets.">
      <div className="mb-3 flex flex-wrap gap-2">
        <SearchBox label="Search the log" value={filters.values.q ?? ""} onChange={(q) => filters.set({ q })} />
        {filter}
      </div>
      <PagedList
        route="GET /api/audit"
        filters={filters}
        empty={<EmptyState icon={ScrollText} title="Nothing has been done yet" />}
      >
        {(entries) => {
          const opened = entries.find(({ id }) => id === openId);
          return (
            <>
              <Table label="Audit log">
                {entries.map((entry) => (
                  <Row key={entry.id} className="max-md:gap-y-0.5">
                    <Td head="What" className="max-md:flex-1 md:whitespace-nowrap">
                      <RowButton onClick={() => open(entry.id)}>{deedOf(entry.action)}</RowButton>
                    </Td>
                    <Td head="To" wide className="text-muted wrap-anywhere max-md:order-2">
                      {nameOf(entry.subject)}
                    </Td>
                    <Td head="Who" wide label="By" className="text-muted max-md:order-2">
                      <Actor entry={entry} />
                    </Td>
                    <TimeTd head="When" column="text-right" className="text-faint" time={entry.at} />
                  </Row>
                ))}
              </Table>
              {opened && <EntryPanel entry={opened} nameOf={nameOf} onClose={() => open(null)} />}
            </>
          );
        }}
      </PagedList>
    </Section>
  );
}

function Actor({ entry: { actor, actor_kind } }: { entry: AuditEntry }): ReactNode {
  return (
    <span className="wrap-anywhere">
      {actor} {actor_kind === "token" && <Badge>Token</Badge>}
    </span>
  );
}

interface PanelProps {
  entry: AuditEntry;
  nameOf(subject: string): string;
  onClose(): void;
}

function EntryPanel({ entry, nameOf, onClose }: PanelProps): ReactNode {
  const facts = {
    To: nameOf(entry.subject),
    ...idsIn(entry.after),
    Who: <Actor entry={entry} />,
    When: formatExactTime(entry.at),
  };
  return (
    <SidePanel title={deedOf(entry.action)} onClose={onClose}>
      <Facts className="grid-cols-[4rem_minmax(0,1fr)]" facts={facts} />
      <div className="space-y-4">
        <FirstFew items={changesBetween(entry.before, entry.after)} few={30}>
          {({ path, changes }) => (
            <div key={path.join("|")} className="space-y-1.5 rounded-lg border px-3 py-2.5">
              {path.length > 0 && <p className="font-medium wrap-anywhere">{capital(path.map(nameOf).join(", "))}</p>}
              <FieldChanges changes={changes} isNew={changes.every(({ before }) => before === undefined)} />
            </div>
          )}
        </FirstFew>
      </div>
    </SidePanel>
  );
}
