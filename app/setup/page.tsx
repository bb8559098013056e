import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { type PageWithQuery, signInOptions } from "@/app/session";
import { BarePage } from "@/components/shell/bare-page";
import { SetupForm } from "@/components/sign-in/forms";
import { Code } from "@/components/ui/code";
import { isSetupToken } from "@/lib/access/bootstrap";
import { sharedContext } from "@/server/sign-in";

export default async function SetupPage({ searchParams }: PageWithQuery): Promise<ReactNode> {
  const { token } = await searchParams;
  if (!(await signInOptions()).needsSetup) redirect("/login");

  if (typeof token !== "string" || !(await isSetupToken(sharedContext(), token))) {
    return (
      <BarePage
        title={token ? "This is not the set-up link" : "Open the set-up link"}
        description="Tierhook has no user yet."
      >
        <p className="text-muted">
          Each time it starts, it prints a link on its console that ends in <Code>/setup?token=…</Code>. Open that link
          to create the first admin.
        </p>
        <p className="text-muted">
          Or start it with <Code>TIERHOOK_ADMIN_EMAIL</Code> and <Code>TIERHOOK_ADMIN_PASSWORD</Code> set.
        </p>
      </BarePage>
    );
  }
  return (
    <BarePage title="Welcome to Tierhook" description="Create the first admin. You can add more people later.">
      <SetupForm token={token} />
    </BarePage>
  );
}
