"use client";

import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field, Input, PasswordInput, TextField } from "@/components/ui/field";
import { Form, useSubmit } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { enterWithPassword, explainRefusal } from "./sign-in";

interface Props {
  destination: string;
  oidcName: string | null;
  /** Why single sign-on sent the browser back here. */
  oidcError: string | undefined;
  /** The request that waits for an admin, or 0. */
  request: number;
}

export function LoginForm({ destination, oidcName, oidcError, request }: Props): ReactNode {
  const form = useSubmit(({ email, password }) => enterWithPassword(email, password, destination));
  const number = request ? ` Tell them that yours is request ${request}.` : "";
  return (
    <>
      {oidcError && !form.refusal && <Notice tone="bad">{explainRefusal(oidcError) + number}</Notice>}
      <Form form={form} submit="Sign in">
        <TextField label="Email" name="email" type="email" autoComplete="username" required autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
      </Form>
      {oidcName && (
        <>
          <p className="flex items-center gap-3 text-xs text-faint before:flex-1 before:border-t after:flex-1 after:border-t">
            or
          </p>
          <Button className="w-full" onClick={() => signIn("oidc", { callbackUrl: destination })}>
            <span className="truncate">Continue with {oidcName}</span>
          </Button>
        </>
      )}
    </>
  );
}

export function SetupForm({ token }: { token: string }): ReactNode {
  const form = useSubmit(async ({ email = "", password = "" }) => {
    await api("POST /api/setup", { body: { token, email, password } });
    await enterWithPassword(email, password, "/");
  });
  return (
    <Form form={form} submit="Create the admin">
      <Field label="Email" name="email" hint="Your name for signing in. No mail is sent to it.">
        <Input type="email" autoComplete="username" required autoFocus />
      </Field>
      <Field label="Password" name="password" hint="At least 8 characters.">
        <PasswordInput autoComplete="new-password" required />
      </Field>
    </Form>
  );
}
