"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAction, useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import type { SignInRequest } from "@/lib/access/sign-in-requests";

/** The single sign-ons that wait for an admin. */
export function SignInRequests(): ReactNode {
  const { data } = useApi("GET /api/sign-in-requests", { query: { limit: 1000 }, live: true });
  return data?.items.map((request) => <Waiting key={request.id} request={request} />);
}

function Waiting({ request }: { request: SignInRequest }): ReactNode {
  const { id, email } = request;
  const [approving, setApproving] = useState(false);
  const decline = useAction(() => api("DELETE /api/sign-in-requests/{id}", { params: { id } }));
  const actions = (
    <>
      <Button size="sm" aria-label={`Decline request ${id}`} busy={decline.busy} onClick={() => decline.run()}>
        Decline
      </Button>
      <Button size="sm" aria-label={`Approve request ${id}`} onClick={() => setApproving(true)}>
        Approve
      </Button>
    </>
  );
  return (
    <Notice
      tone="warn"
      className="mb-3"
      title={
        <span className="wrap-anywhere">
          Request {id}: someone wants to sign in as {email}
        </span>
      }
      action={actions}
    >
      {request.replaces
        ? "This user is linked to another identity at your provider."
        : "Your provider has not verified the email."}{" "}
      They last tried <RelativeTime time={request.asked_at} />.
      {approving && (
        <Confirm
          title={`Approve request ${id}?`}
          description={`Do so only if the person whom you expect tells you that their sign-in page shows request ${id}.`}
          action="Approve"
          onConfirm={() => api("POST /api/sign-in-requests/{id}/approve", { params: { id } }).then(refreshAll)}
          onClose={() => setApproving(false)}
        >
          <Facts className="grid-cols-[5rem_minmax(0,1fr)]">
            <Fact name="Signs in as">{`${email} (${request.role})`}</Fact>
            <Fact name="Provider">{request.issuer}</Fact>
            <Fact name="Subject">{request.subject}</Fact>
          </Facts>
          {request.replaces && <Notice tone="warn">The identity that is linked now is unlinked and signed out.</Notice>}
        </Confirm>
      )}
    </Notice>
  );
}
