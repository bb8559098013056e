import { Plus, Trash2, Unlink } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useUser } from "@/components/api/user";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { Table, Td, TimeTd, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { SignInRequest } from "@/lib/access/single-sign-on";
import type { User } from "@/lib/access/users";
import { ROLE_WORDS } from "./roles";
import { AddUser, EditUser, RemoveUser, UnlinkUser } from "./user-dialogs";

export function Users(): ReactNode {
  const users = useApi("GET /api/users", { query: { limit: 1000 }, live: true });
  const add = (
    <Button variant="primary" dialog={<AddUser />}>
      <Plus /> Add user
    </Button>
  );
  return (
    <Section title="Users" description="Who can sign in. A change holds at once." actions={add}>
      <SignInRequests />
      <Loaded resource={users}>
        {({ items }) => (
          <Table label="Users">
            {items.map((user) => (
              <UserRow key={user.id} user={user} />
            ))}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}

function UserRow({ user }: { user: User }): ReactNode {
  const isYou = useUser().id === user.id;

  return (
    <Tr>
      <Td head="Email" wide className="space-x-2">
        <span className="font-medium wrap-anywhere">{user.email}</span>
        {isYou && <Badge>You</Badge>}
        {!user.has_password && <Badge>Single sign-on only</Badge>}
      </Td>
      <Td head="Role">{ROLE_WORDS[user.role].name}</Td>
      <TimeTd label="Last sign-in" time={user.last_sign_in_at} none="Never" />
      <Td className="max-md:ml-auto md:py-1.5">
        <div className="flex justify-end gap-1">
          {user.linked && (
            <IconButton label={`Unlink ${user.email} from single sign-on`} dialog={<UnlinkUser user={user} />}>
              <Unlink />
            </IconButton>
          )}
          <Button size="sm" aria-label={`Edit ${user.email}`} dialog={<EditUser user={user} isYou={isYou} />}>
            Edit
          </Button>
          <IconButton label={`Remove ${user.email}`} dialog={<RemoveUser user={user} isYou={isYou} />}>
            <Trash2 />
          </IconButton>
        </div>
      </Td>
    </Tr>
  );
}

/** The single sign-ons that wait for an admin. */
function SignInRequests(): ReactNode {
  const { data } = useApi("GET /api/sign-in-requests", { query: { limit: 1000 }, live: true });
  return data?.items.map((request) => <Waiting key={request.id} request={request} />);
}

function Waiting({ request }: { request: SignInRequest }): ReactNode {
  const { id, email } = request;
  const params = { id };
  const decline = () => api("DELETE /api/sign-in-requests/{id}", { params });
  const facts = { "Signs in as": `${email} (${request.role})`, Provider: request.issuer, Subject: request.subject };
  const approve = (
    <Confirm
      title={`Approve request ${id}?`}
      description={`Do so only if the person whom you expect tells you that their sign-in page shows request ${id}.`}
      action="Approve"
      onConfirm={() => api("POST /api/sign-in-requests/{id}/approve", { params }).then(refreshAll)}
    >
      <Facts className="grid-cols-[5rem_minmax(0,1fr)]" facts={facts} />
      {request.replaces && <Notice tone="warn">The identity that is linked now is unlinked and signed out.</Notice>}
    </Confirm>
  );
  const actions = (
    <>
      <Button size="sm" aria-label={`Decline request ${id}`} action={decline}>
        Decline
      </Button>
      <Button size="sm" aria-label={`Approve request ${id}`} dialog={approve}>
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
    </Notice>
  );
}
