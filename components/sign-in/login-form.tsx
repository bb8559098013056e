"use client";

import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, PasswordInput } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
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
  const refusal = form.refusal ?? (oidcError && explainRefusal(oidcError) + number);
  return (
    <>
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      {/* POST, so that a press before the script has loaded cannot put the password in the address. */}
      <form method="post" onSubmit={form.onSubmit} className="space-y-4">
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <Field label="Password">
          <PasswordInput name="password" autoComplete="current-password" required />
        </Field>
        <Button type="submit" variant="primary" busy={form.busy} className="w-full">
          Sign in
        </Button>
      </form>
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
