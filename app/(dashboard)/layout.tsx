import type { ReactNode } from "react";
import { requireUser } from "@/app/session";
import { UserProvider } from "@/components/api/user";
import { Shell } from "@/components/shell/shell";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <UserProvider user={await requireUser()}>
      <Shell>{children}</Shell>
    </UserProvider>
  );
}
