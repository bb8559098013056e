import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentUser, type PageWithQuery, signInOptions } from "@/app/session";
import { BarePage } from "@/components/shell/bare-page";
import { destinationOf } from "@/components/sign-in/destination";
import { LoginForm } from "@/components/sign-in/forms";
import { Code } from "@/components/ui/code";
import { rowId } from "@/lib/base/paging";

export default async function LoginPage({ searchParams }: PageWithQuery): Promise<ReactNode> {
  const { next, error, request } = await searchParams;
  const destination = destinationOf(next);
  const { needsSetup, oidcName } = await signInOptions();
  if (needsSetup) redirect("/setup");
  if (await currentUser()) redirect(destination);

  const footnote = (
    <>
      Forgot your password? Ask an admin, or run <Code>tierhook user reset-password</Code> on the server.
    </>
  );
  return (
    <BarePage title="Sign in" footnote={footnote}>
      <LoginForm
        destination={destination}
        oidcName={oidcName}
        oidcError={error?.toString()}
        request={rowId(String(request))}
      />
    </BarePage>
  );
}
