import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentUser, signInOptions } from "@/app/session";
import { Entrance } from "@/components/shell/frames";
import { destinationOf } from "@/components/sign-in/destination";
import { LoginForm } from "@/components/sign-in/forms";
import { Code } from "@/components/ui/code";
import { rowId } from "@/lib/base/paging";

interface Props {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export default async function LoginPage({ searchParams }: Props): Promise<ReactNode> {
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
    <Entrance title="Sign in" footnote={footnote}>
      <LoginForm
        destination={destination}
        oidcName={oidcName}
        oidcError={error?.toString()}
        request={rowId(String(request))}
      />
    </Entrance>
  );
}
