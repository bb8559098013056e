"use client";

import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field, Input, PasswordInput } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { enterWithPassword } from "./sign-in";

export function SetupForm({ token }: { token: string }): ReactNode {
  const form = useSubmit(async ({ email = "", password = "" }) => {
    await api("POST /api/setup", { body: { token, email, password } });
    await enterWithPassword(email, password, "/");
  });
  return (
    <form method="post" onSubmit={form.onSubmit} className="space-y-4">
      {form.refusal && <Notice tone="bad">{form.refusal}</Notice>}
      <Field label="Email" error={form.errorAt("email")} hint="Your name for signing in. No mail is sent to it.">
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      <Field label="Password" error={form.errorAt("password")} hint="At least 8 characters.">
        <PasswordInput name="password" autoComplete="new-password" required />
      </Field>
      <Button type="submit" variant="primary" busy={form.busy} className="w-full">
        Create the admin
      </Button>
    </form>
  );
}
