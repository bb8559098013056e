import { Plus, Trash2, Unlink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { useUser } from "@/components/api/user";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/dialog";
import { CheckField, Field, PasswordInput, TextField } from "@/components/ui/field";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { Table, Td, TimeTd, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { SignInRequest } from "@/lib/access/single-sign-on";
import type { Token } from "@/lib/access/tokens";
import type { User } from "@/lib/access/users";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS, RoleField } from "./roles";

export default function Users(): ReactNode {
  const users = useApi("GET /api/users", { query: { limit: 1000 }, live: true });
  const requests = useApi("GET /api/sign-in-requests", { query: { limit: 1000 }, live: true });
  const add = (
    <Button icon={Plus} variant="primary" dialog={<AddUser />}>
      Add user
    </Button>
  );
  return (
    <Section title="Users" description="Who can sign in. A change holds at once." actions={add}>
      {requests.data?.items.map((request) => (
        <Waiting key={request.id} request={request} />
      ))}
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
            <IconButton
              label={`Unlink ${user.email} from single sign-on`}
              dialog={<UnlinkUser user={user} />}
              icon={Unlink}
            />
          )}
          <Button size="sm" aria-label={`Edit ${user.email}`} dialog={<EditUser user={user} isYou={isYou} />}>
            Edit
          </Button>
          <IconButton label={`Remove ${user.email}`} dialog={<RemoveUser user={user} isYou={isYou} />} icon={Trash2} />
        </div>
      </Td>
    </Tr>
  );
}

/** A single sign-on that waits for an admin. */
function Waiting({ request }: { request: SignInRequest }): ReactNode {
  const { id, email } = request;
  const params = { id };
  const decline = () => api("DELETE /api/sign-in-requests/{id}", { params });
  const facts = { "Signs in as": `${email} (${request.role})`, Provider: request.issuer, Subject: request.subject };
  const approve = (
    <ActionDialog
      title={`Approve request ${id}?`}
      description={`Do so only if the person whom you expect tells you that their sign-in page shows request ${id}.`}
      action="Approve"
      onSubmit={() => api("POST /api/sign-in-requests/{id}/approve", { params })}
    >
      <Facts className="grid-cols-[5rem_minmax(0,1fr)]" facts={facts} />
      {request.replaces && <Notice tone="warn">The identity that is linked now is unlinked and signed out.</Notice>}
    </ActionDialog>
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
    <Notice tone="warn" className="mb-3" title={`Request ${id}: someone wants to sign in as ${email}`} action={actions}>
      {request.replaces
        ? "This user is linked to another identity at your provider."
        : "Your provider has not verified the email."}{" "}
      They last tried <RelativeTime time={request.asked_at} />.
    </Notice>
  );
}

const USER_ROLES = ["viewer", "operator", "admin"] as const;

interface UserProps {
  user: User;
  isYou: boolean;
}

function AddUser(): ReactNode {
  async function add({ email, role, password }: BodyOf<"POST /api/users">): Promise<void> {
    const user = await api("POST /api/users", { body: { email, role, password: password || undefined } });
    toast.success(`${user.email} can sign in now`);
  }
  return (
    <ActionDialog title="Add a user" action="Add user" onSubmit={add}>
      <TextField label="Email" name="email" type="email" required />
      <RoleField roles={USER_ROLES} initial="viewer" />
      <TextField
        label="Password"
        hint="At least 8 characters. Leave it empty for someone who uses single sign-on."
        type="password"
        name="password"
        autoComplete="new-password"
      />
    </ActionDialog>
  );
}

function EditUser({ user, isYou }: UserProps): ReactNode {
  // Only a role that was chosen here is sent: the one that the dialog opened with may be out of date.
  const [role, setRole] = useState<User["role"]>();
  const tokens = useTokenOffer(user.id);
  const isDemoted = user.role === "admin" && role !== undefined && role !== "admin";
  async function save({ password, current_password }: Record<string, string>): Promise<void> {
    await api("PATCH /api/users/{id}", {
      params: { id: user.id },
      body: {
        role,
        ...(password && { password, current_password }),
        ...(isDemoted && { revoke_tokens: tokens.ids }),
      },
    });
    toast.success(`Saved ${user.email}`);
  }
  return (
    <ActionDialog title="Edit user" description={user.email} action="Save" onSubmit={save}>
      <RoleField roles={USER_ROLES} initial={user.role} onChange={setRole} />
      {isDemoted && tokens.offer}
      <TextField
        label="New password"
        hint={`Leave it empty to keep the present one. A new one signs ${isYou ? "you" : "them"} out everywhere else.`}
        type="password"
        name="password"
        autoComplete="new-password"
      />
      {isYou && user.has_password && (
        <Field label="Current password" name="current_password" hint="Needed only with a new one.">
          <PasswordInput autoComplete="current-password" />
        </Field>
      )}
    </ActionDialog>
  );
}

function RemoveUser({ user, isYou }: UserProps): ReactNode {
  const tokens = useTokenOffer(user.id);
  const query = { revoke_tokens: tokens.ids.join() || undefined };
  return (
    <ActionDialog
      danger
      title={`Remove ${user.email}?`}
      description={`${isYou ? "You" : "They"} will be signed out at once. The audit log keeps what was done under this name.`}
      action="Remove user"
      onSubmit={() => api("DELETE /api/users/{id}", { params: { id: user.id }, query })}
    >
      {tokens.offer}
    </ActionDialog>
  );
}

function UnlinkUser({ user }: { user: User }): ReactNode {
  return (
    <ActionDialog
      title={`Unlink ${user.email} from single sign-on?`}
      description="Their other sessions end. Their next single sign-on counts as a first one: it needs a verified email, or your approval."
      action="Unlink"
      onSubmit={() => api("DELETE /api/users/{id}/link", { params: { id: user.id } })}
    />
  );
}

/** The tokens that a user made, each with a box to revoke it. `ids` are the ticked ones. */
function useTokenOffer(userId: string): { ids: string[]; offer: ReactNode } {
  const tokens = useApi("GET /api/tokens", { query: { limit: 1000 } });
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const theirs = tokens.data?.items.filter(({ user_id }) => user_id === userId) ?? [];
  // A producer whose token is refused may drop its events, so an ingest token goes only when it is ticked by hand.
  const isTicked = ({ id, role }: Token): boolean => chosen[id] ?? role !== "ingest";

  const boxes = theirs.length > 0 && (
    <fieldset className="min-w-0 space-y-3 rounded-lg border px-3 pt-1 pb-3">
      <legend className="px-1 font-medium">Tokens made by this user</legend>
      <p className="text-muted">A token keeps working, with its own role, unless you revoke it.</p>
      {theirs.map((token) => (
        <CheckField
          key={token.id}
          label={`Revoke ${token.name}`}
          hint={
            <>
              {ROLE_WORDS[token.role].name}.{" "}
              {token.last_used_at ? <RelativeTime lead="Last used" time={token.last_used_at} /> : "Never used"}
            </>
          }
          checked={isTicked(token)}
          onCheckedChange={(on) => setChosen({ ...chosen, [token.id]: on })}
        />
      ))}
    </fieldset>
  );
  return { ids: theirs.filter(isTicked).map(({ id }) => id), offer: <Loaded resource={tokens}>{() => boxes}</Loaded> };
}
