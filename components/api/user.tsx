"use client";

import { createContext, type ReactNode, use } from "react";
import { type Actor, allows, type Role } from "@/lib/access/roles";

const UserContext = createContext<Actor | null>(null);

export function UserProvider({ user, children }: { user: Actor; children: ReactNode }): ReactNode {
  return <UserContext value={user}>{children}</UserContext>;
}

export function useUser(): Actor {
  const user = use(UserContext);
  if (!user) throw new Error("Only the dashboard's pages have a signed-in user.");
  return user;
}

/** Whether to show a control that needs this role. The server checks the role itself. */
export function useCan(role: Role): boolean {
  return allows(useUser().role, role);
}
