"use client";

import { Plus, Trash2, Unlink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { useUser } from "@/components/api/user";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { User } from "@/lib/access/users";
import { ROLE_WORDS } from "./roles";
import { SignInRequests } from "./sign-in-requests";
import { AddUser, EditUser, RemoveUser, UnlinkUser } from "./user-dialogs";

export function Users(): ReactNode {
  const users = useApi("GET /api/users", { query: { limit: 1000 }, live: true });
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
    <Section title="Users" description="Who can sign in. A change holds at once." actions={add}>
      <SignInRequests />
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

function UserRow({ user }: { user: User }): ReactNode {
  const isYou = useUser().id === user.id;
  const [dialog, setDialog] = useState<"edit" | "remove" | "unlink">();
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
          {user.linked && (
            <IconButton label={`Unlink ${user.email} from single sign-on`} onClick={() => setDialog("unlink")}>
              <Unlink />
            </IconButton>
          )}
          <Button size="sm" aria-label={`Edit ${user.email}`} onClick={() => setDialog("edit")}>
            Edit
          </Button>
          <IconButton label={`Remove ${user.email}`} onClick={() => setDialog("remove")}>
            <Trash2 />
          </IconButton>
        </div>
        {dialog === "edit" && <EditUser {...props} />}
        {dialog === "remove" && <RemoveUser {...props} />}
        {dialog === "unlink" && <UnlinkUser {...props} />}
      </Td>
    </Tr>
  );
}
