"use client";

import { ChevronLeft, KeyRound, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { configHref, kindOf } from "@/components/config/scopes";
import { fieldLabel } from "@/components/config/values";
import { DeliveryPanel } from "@/components/deliveries/delivery-panel";
import { DeliveryTable } from "@/components/deliveries/delivery-table";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink, Link } from "@/components/ui/button";
import { ActionDialog, ShownOnce } from "@/components/ui/dialog";
import { formatDuration } from "@/components/ui/format";
import { Figure, Figures, PageHeader, Section } from "@/components/ui/layout";
import { showDialog } from "@/components/ui/show-dialog";
import { EmptyState, Loaded, LoadedList } from "@/components/ui/states";
import { Table, Td, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { LaneDetail, LaneView } from "@/lib/health/lanes/schemas";
import { CatchUpOffer } from "./catch-up";
import { Charts } from "./charts";
import { LaneActions } from "./lane-actions";
import { LaneNotices, LaneState, TlsWarning } from "./lane-state";

export function LanePage({ id }: { id: string }): ReactNode {
  const resource = useApi("GET /api/targets/{id}", { params: { id }, live: true });
  return (
    <>
      <Link href="/" className="mb-2 -ml-1 inline-flex items-center gap-0.5 rounded text-faint hover:text-ink">
        <ChevronLeft className="size-3.5" />
        Health
      </Link>
      {resource.error?.code === "not_found" ? (
        <EmptyState icon={SearchX} title="There is no such target" />
      ) : (
        <Loaded resource={resource}>{(lane) => <Details lane={lane} />}</Loaded>
      )}
      <DeliveryPanel />
    </>
  );
}

function Details({ lane }: { lane: LaneDetail }): ReactNode {
  const description = (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
      <span className="text-ink">
        <LaneState lane={lane} />
      </span>
      {lane.origin && <span className="min-w-0">{lane.origin}</span>}
      <span className="min-w-0">{lane.scope === "global" ? "Global target" : `Target of ${lane.scope_label}`}</span>
      <TlsWarning lane={lane} />
      {lane.managed && <Badge>Managed by the configuration file</Badge>}
    </div>
  );
  return (
    <>
      <PageHeader title={lane.name} description={description} actions={<LaneActions lane={lane} />} />
      <div className="space-y-8">
        <div className="space-y-3">
          <LaneNotices lane={lane} />
          <CatchUpOffer lane={lane} />
          <Counts lane={lane} />
        </div>
        <Charts laneId={lane.id} />
        <RecentDeliveries target={lane.id} />
        {!lane.removed && <LaneScopes lane={lane} />}
        {lane.fires && <Signing lane={lane} />}
      </div>
    </>
  );
}

function Counts({ lane: { id, backlog } }: { lane: LaneView }): ReactNode {
  const { oldest_due_seconds: oldest, last_delivered_at: last } = backlog;
  const listOf = (state: string) => `/deliveries?target=${id}&state=${state}`;
  const behind = backlog.pending > 0 && oldest >= 1 && `${formatDuration(oldest)} behind`;
  const latest = last && <RelativeTime lead="last" time={last} />;
  return (
    <Figures>
      <Figure name="Waiting" value={backlog.pending} href={listOf("pending")} note={behind} />
      <Figure name="Retrying" value={backlog.retrying} href={listOf("retrying")} />
      <Figure name="Dead letters" value={backlog.dead_letter} href={`/dead-letters?target=${id}`} />
      <Figure name="Delivered" value={backlog.delivered} href={listOf("delivered")} note={latest} />
    </Figures>
  );
}

function RecentDeliveries({ target }: { target: string }): ReactNode {
  const recent = useApi("GET /api/deliveries", { query: { target, limit: 10 }, live: true });
  const none = <p className="card px-4 py-3 text-muted">None yet. The first event that it wants will show here.</p>;
  const seeAll = (
    <ButtonLink size="sm" href={`/deliveries?target=${target}`}>
      See all
    </ButtonLink>
  );
  return (
    <Section title="Recent deliveries" actions={seeAll}>
      <LoadedList resource={recent} empty={none}>
        {(items) => <DeliveryTable deliveries={items} filter={{ target }} without="target" />}
      </LoadedList>
    </Section>
  );
}

function LaneScopes({ lane }: { lane: LaneView }): ReactNode {
  const uses = useApi("GET /api/targets/{id}/scopes", { params: { id: lane.id } });
  const none = <p className="card px-4 py-3 text-muted">None: it is switched off everywhere.</p>;
  return (
    <Section title="Scopes that use it">
      <LoadedList resource={uses} empty={none}>
        {(items) => (
          <Table label="Scopes that use it" few={10}>
            {items.map((use) => (
              <Tr key={use.scope}>
                <Td head="Scope" wide className="md:min-w-56">
                  <Link className="mr-2 font-medium wrap-anywhere hover:underline" href={configHref(use.scope)}>
                    {use.scope === "global" ? "Global" : use.scope_label}
                  </Link>
                  {use.scope !== "global" && <span className="mr-2 text-xs text-faint">{kindOf(use.scope)}</span>}
                  {!use.verify_tls && <Badge tone="warn">TLS not verified</Badge>}
                </Td>
                <Td head="Events" wide className="text-muted">
                  {use.events.map((pattern) => (pattern === "*" ? "every event" : pattern)).join(", ")}
                </Td>
                <Td label="Overrides" className="text-muted">
                  {use.overrides.map(fieldLabel).join(", ")}
                </Td>
              </Tr>
            ))}
          </Table>
        )}
      </LoadedList>
    </Section>
  );
}

const SCHEMES = { standard: "as Standard Webhooks", github: "as GitHub signs them", hmac: "with an HMAC" };

function signingInWords({ effective, can_rotate }: LaneDetail): string {
  const signature = effective?.signature;
  if (!signature)
    return "Requests are not signed. With a signature, the receiver can tell that they come from Tierhook.";
  const scheme = SCHEMES[signature.scheme ?? "hmac"];
  if (signature.secret_env)
    return `Requests are signed ${scheme}. To change the secret, change the worker’s variable ${signature.secret_env}.`;
  if (signature.scheme === "standard" && !can_rotate)
    return `Requests are signed ${scheme}. To change the secret, change it in the configuration file.`;
  return `Requests are signed ${scheme}, with a stored secret.`;
}

/** How a target's requests are signed, and the rotation of its secret. */
function Signing({ lane }: { lane: LaneDetail }): ReactNode {
  const handOver = (secret: string) =>
    showDialog(
      <ShownOnce title="The new signing secret" secrets={[{ label: "signing secret", value: secret }]}>
        <p className="text-muted">Give it to the receiver within 24 hours. After that, the old one no longer signs.</p>
      </ShownOnce>,
    );
  const askToRotate = (
    <ActionDialog
      title="Rotate the signing secret?"
      description="You get a new secret. For 24 hours each request carries both signatures, so the receiver can change over without missing one."
      action="Rotate"
      onSubmit={() => api("POST /api/targets/{id}/rotate-secret", { params: { id: lane.id } })}
      onSaved={({ signing_secret }) => handOver(signing_secret)}
    />
  );
  return (
    <Section title="Signature">
      <div className="card flex flex-wrap items-center gap-3 px-4 py-3">
        <p className="min-w-0 flex-1 basis-64 text-muted">
          {signingInWords(lane)}
          {lane.rotation_until && (
            <span className="block">
              The previous secret still signs beside it. That ends{" "}
              <RelativeTime time={lane.rotation_until} wording="due" />.
            </span>
          )}
        </p>
        {lane.can_rotate && (
          <Button icon={KeyRound} needs="admin" size="sm" dialog={askToRotate}>
            Rotate the secret
          </Button>
        )}
      </div>
    </Section>
  );
}
