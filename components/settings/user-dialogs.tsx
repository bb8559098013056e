import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { Confirm, FormDialog } from "@/components/ui/dialog";
import { Checkbox, Field, PasswordInput, TextField } from "@/components/ui/field";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import type { Token } from "@/lib/access/tokens";
import type { User } from "@/lib/access/users";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS, RoleField } from "./roles";

const USER_ROLES = ["viewer", "operator", "admin"] as const;

interface UserProps {
  user: User;
  isYou: boolean;
}

export function AddUser(): ReactNode {
  async function add({ email, role, password }: BodyOf<"POST /api/users">): Promise<void> {
    const user = await api("POST /api/users", { body: { email, role, password: password || undefined } });
    toast.success(`${user.email} can sign in now`);
  }
  return (
    <FormDialog title="Add a user" action="Add user" onSubmit={add}>
      <TextField label="Email" name="email" type="email" required />
      <RoleField roles={USER_ROLES} initial="viewer" />
      <TextField
        label="Password"
        hint="At least 8 characters. Leave it empty for someone who uses single sign-on."
        type="password"
        name="password"
        autoComplete="new-password"
      />
    </FormDialog>
  );
}

export function EditUser({ user, isYou }: UserProps): ReactNode {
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
  // Only admins may see this page, so whoever demotes themselves must leave it.
  const leave = isYou && isDemoted ? () => location.reload() : undefined;
  return (
    <FormDialog title="Edit user" description={user.email} action="Save" onSubmit={save} onSaved={leave}>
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
    </FormDialog>
  );
}

export function RemoveUser({ user, isYou }: UserProps): ReactNode {
  const tokens = useTokenOffer(user.id);
  async function remove(): Promise<void> {
    await api("DELETE /api/users/{id}", {
      params: { id: user.id },
      query: { revoke_tokens: tokens.ids.join() || undefined },
    });
    if (isYou) location.assign("/login");
    else await refreshAll();
  }
  return (
    <Confirm
      danger
      title={`Remove ${user.email}?`}
      description={`${isYou ? "You" : "They"} will be signed out at once. The audit log keeps what was done under this name.`}
      action="Remove user"
      onConfirm={remove}
    >
      {tokens.offer}
    </Confirm>
  );
}

export function UnlinkUser({ user }: { user: User }): ReactNode {
  return (
    <Confirm
      title={`Unlink ${user.email} from single sign-on?`}
      description="Their other sessions end. Their next single sign-on counts as a first one: it needs a verified email, or your approval."
      action="Unlink"
      onConfirm={() => api("DELETE /api/users/{id}/link", { params: { id: user.id } }).then(refreshAll)}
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
        <Field
          key={token.id}
          inline
          label={<span className="wrap-anywhere">Revoke {token.name}</span>}
          hint={
            <>
              {ROLE_WORDS[token.role].name}. Last used:{" "}
              {token.last_used_at ? <RelativeTime time={token.last_used_at} /> : "never"}
            </>
          }
        >
          <Checkbox checked={isTicked(token)} onCheckedChange={(on) => setChosen({ ...chosen, [token.id]: on })} />
        </Field>
      ))}
    </fieldset>
  );
  return { ids: theirs.filter(isTicked).map(({ id }) => id), offer: <Loaded resource={tokens}>{() => boxes}</Loaded> };
}
