import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { Field, PasswordInput, TextField } from "@/components/ui/field";
import { Form, useSubmit } from "@/components/ui/form";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS } from "./roles";

export default function Account(): ReactNode {
  return (
    <Loaded resource={useApi("GET /api/me")}>
      {(me) => (
        <div className="max-w-xl space-y-8">
          <Section title="Your account">
            <Facts
              className="card grid-cols-[4rem_minmax(0,1fr)] p-4"
              facts={{ Email: me.name, Role: `${ROLE_WORDS[me.role].name}. ${ROLE_WORDS[me.role].may}` }}
            />
          </Section>
          <Section title="Password">
            {me.has_password ? (
              <PasswordForm email={me.name} />
            ) : (
              <Notice>You use single sign-on, so you have no password here.</Notice>
            )}
          </Section>
        </div>
      )}
    </Loaded>
  );
}

function PasswordForm({ email }: { email: string }): ReactNode {
  const form = useSubmit(async (body: BodyOf<"PUT /api/me/password">, element) => {
    await api("PUT /api/me/password", { body });
    element.reset();
    toast.success("Your password is changed");
  });
  return (
    <Form form={form} submit="Change password" className="card p-4">
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <Field label="Current password" name="current_password">
        <PasswordInput autoComplete="current-password" required />
      </Field>
      <TextField
        label="New password"
        hint="At least 8 characters. You stay signed in here, and are signed out everywhere else."
        type="password"
        name="new_password"
        autoComplete="new-password"
        required
      />
    </Form>
  );
}
