"use client";

import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Field, PasswordInput } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { Fact, Facts, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS } from "./roles";

export function Account(): ReactNode {
  return (
    <Loaded resource={useApi("GET /api/me")}>
      {(me) => (
        <div className="max-w-xl space-y-8">
          <Section title="Your account">
            <Facts className="card grid-cols-[4rem_minmax(0,1fr)] p-4">
              <Fact name="Email">{me.name}</Fact>
              <Fact name="Role">
                {ROLE_WORDS[me.role].name}. <span className="text-muted">{ROLE_WORDS[me.role].may}</span>
              </Fact>
            </Facts>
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
    <form onSubmit={form.onSubmit} className="card space-y-4 p-4">
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <Field label="Current password" error={form.errorAt("current_password")}>
        <PasswordInput name="current_password" autoComplete="current-password" required />
      </Field>
      <Field
        label="New password"
        error={form.errorAt("new_password")}
        hint="At least 8 characters. You stay signed in here, and are signed out everywhere else."
      >
        <PasswordInput name="new_password" autoComplete="new-password" required />
      </Field>
      {form.refusal && <Notice tone="bad">{form.refusal}</Notice>}
      <Button type="submit" variant="primary" busy={form.busy}>
        Change password
      </Button>
    </form>
  );
}
