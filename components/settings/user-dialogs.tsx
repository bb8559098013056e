"use client";

import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { Confirm } from "@/components/ui/dialog";
import { Field, Input, PasswordInput } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { User } from "@/lib/access/users";
import type { BodyOf } from "@/server/api/client/calls";
import { RoleField } from "./roles";
import { useTokenOffer } from "./token-offer";

const USER_ROLES = ["viewer", "operator", "admin"] as const;

interface UserProps {
  user: User;
  isYou: boolean;
  onClose(): void;
}

export function AddUser({ onClose }: { onClose(): void }): ReactNode {
  const form = useSubmit(async ({ email, role, password }: BodyOf<"POST /api/users">) => {
    const user = await api("POST /api/users", { body: { email, role, password: password || undefined } });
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

export function EditUser({ user, isYou, onClose }: UserProps): ReactNode {
  // Only a role that was chosen here is sent: the one that the dialog opened with may be out of date.
  const [role, setRole] = useState<User["role"]>();
  const tokens = useTokenOffer(user.id);
  const isDemoted = user.role === "admin" && role !== undefined && role !== "admin";
  const form = useSubmit(async ({ password, current_password }) => {
    await api("PATCH /api/users/{id}", {
      params: { id: user.id },
      body: {
        role,
        ...(password && { password, current_password }),
        ...(isDemoted && { revoke_tokens: tokens.ids }),
      },
    });
    // Only admins may see this page, so whoever demotes themselves must leave it.
    if (isYou && isDemoted) return location.reload();
    await refreshAll();
    toast.success(`Saved ${user.email}`);
    onClose();
  });
  return (
    <FormDialog title="Edit user" description={user.email} action="Save" form={form} onClose={onClose}>
      <RoleField roles={USER_ROLES} initial={user.role} onChange={setRole} />
      {isDemoted && tokens.offer}
      <Field
        label="New password"
        error={form.errorAt("password")}
        hint={`Leave it empty to keep the present one. A new one signs ${isYou ? "you" : "them"} out everywhere else.`}
      >
        <PasswordInput name="password" autoComplete="new-password" />
      </Field>
      {isYou && user.has_password && (
        <Field label="Current password" error={form.errorAt("current_password")} hint="Needed only with a new one.">
          <PasswordInput name="current_password" autoComplete="current-password" />
        </Field>
      )}
    </FormDialog>
  );
}

export function RemoveUser({ user, isYou, onClose }: UserProps): ReactNode {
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
      onClose={onClose}
    >
      {tokens.offer}
    </Confirm>
  );
}

export function UnlinkUser({ user, onClose }: UserProps): ReactNode {
  return (
    <Confirm
      title={`Unlink ${user.email} from single sign-on?`}
      description="Their other sessions end. Their next single sign-on counts as a first one: it needs a verified email, or your approval."
      action="Unlink"
      onConfirm={() => api("DELETE /api/users/{id}/link", { params: { id: user.id } }).then(refreshAll)}
      onClose={onClose}
    />
  );
}
