"use client";

import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useSubmit } from "@/components/api/use-submit";
import { useUser } from "@/components/api/user";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/headings";
import { Input } from "@/components/ui/input";
import { PasswordInput } from "@/components/ui/password-input";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { User } from "@/lib/access/users";
import type { Page } from "@/lib/paging";
import { ROLE_WORDS, RoleField } from "./roles";

const USER_ROLES = ["viewer", "operator", "admin"] as const;

export function Users(): ReactNode {
  const users = useApi<Page<User>>("/api/users?limit=1000");
  const [adding, setAdding] = useState(false);
  const head = (
    <>
      <Th>Email</Th>
      <Th>Role</Th>
      <Th>Last sign-in</Th>
      <Th>
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  const add = (
    <Button variant="primary" onClick={() => setAdding(true)}>
      <Plus /> Add user
    </Button>
  );
  return (
    <Section title="Users" description="Who can sign in. A change holds from their next click." actions={add}>
      <Loaded resource={users}>
        {({ items }) => (
          <Table label="Users" head={head}>
            {items.map((user) => (
              <UserRow key={user.id} user={user} />
            ))}
          </Table>
        )}
      </Loaded>
      {adding && <AddUser onClose={() => setAdding(false)} />}
    </Section>
  );
}

interface UserProps {
  user: User;
  isYou: boolean;
  onClose(): void;
}

function UserRow({ user }: { user: User }): ReactNode {
  const isYou = useUser().id === user.id;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const props = { user, isYou, onClose: () => setDialog(undefined) };
  return (
    <Tr>
      <Td wide className="space-x-2">
        <span className="font-medium wrap-anywhere">{user.email}</span>
        {isYou && <Badge>You</Badge>}
        {!user.has_password && <Badge>Single sign-on only</Badge>}
      </Td>
      <Td>{ROLE_WORDS[user.role].name}</Td>
      <Td label="Last sign-in" className="text-muted">
        {user.last_sign_in_at ? <RelativeTime time={user.last_sign_in_at} /> : "Never"}
      </Td>
      <Td className="max-md:ml-auto md:py-1.5">
        <div className="flex justify-end gap-1">
          <Button size="sm" aria-label={`Edit ${user.email}`} onClick={() => setDialog("edit")}>
            Edit
          </Button>
          <IconButton label={`Remove ${user.email}`} onClick={() => setDialog("remove")}>
            <Trash2 />
          </IconButton>
        </div>
        {dialog === "edit" && <EditUser {...props} />}
        {dialog === "remove" && <RemoveUser {...props} />}
      </Td>
    </Tr>
  );
}

function AddUser({ onClose }: { onClose(): void }): ReactNode {
  const form = useSubmit(async ({ email, role, password }) => {
    const user = await api<User>("POST", "/api/users", { email, role, password: password || undefined });
    await refreshAll();
    toast.success(`${user.email} can sign in now`);
    onClose();
  });
  return (
    <FormDialog title="Add a user" action="Add user" form={form} onClose={onClose}>
      <Field label="Email" error={form.errorAt("email")}>
        <Input name="email" type="email" autoComplete="off" required />
      </Field>
      <RoleField roles={USER_ROLES} initial="viewer" />
      <Field
        label="Password"
        error={form.errorAt("password")}
        hint="At least 8 characters. Leave it empty for someone who uses single sign-on."
      >
        <PasswordInput name="password" autoComplete="new-password" />
      </Field>
    </FormDialog>
  );
}

function EditUser({ user, isYou, onClose }: UserProps): ReactNode {
  const form = useSubmit(async ({ role, password }) => {
    await api("PATCH", `/api/users/${user.id}`, { role, password: password || undefined });
    // The whole page was drawn for the old role.
    if (isYou && role !== user.role) return location.reload();
    await refreshAll();
    toast.success(`Saved ${user.email}`);
    onClose();
  });
  return (
    <FormDialog title="Edit user" description={user.email} action="Save" form={form} onClose={onClose}>
      <RoleField roles={USER_ROLES} initial={user.role} />
      <Field
        label="New password"
        error={form.errorAt("password")}
        hint="Leave it empty to keep the present one. A new one signs them out everywhere else."
      >
        <PasswordInput name="password" autoComplete="new-password" />
      </Field>
    </FormDialog>
  );
}

function RemoveUser({ user, isYou, onClose }: UserProps): ReactNode {
  async function remove(): Promise<void> {
    await api("DELETE", `/api/users/${user.id}`);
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
      onClose={onClose}
    />
  );
}
