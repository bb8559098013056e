"use client";

import { createContext, type ReactNode, use, useEffect, useRef } from "react";
import { toast } from "sonner";
import { type Actor, allows, type Role } from "@/lib/base/roles";
import { refreshAll, useApi } from "./use-api";

const UserContext = createContext<Actor | null>(null);

/** Starts with the user that the page was drawn for, and follows a change of their role. */
export function UserProvider({ user: first, children }: { user: Actor; children: ReactNode }): ReactNode {
  const user = useApi("GET /api/me", { live: true }).data ?? first;
  const shown = useRef(user.role);

  useEffect(() => {
    if (shown.current === user.role) return;
    shown.current = user.role;
    toast(`Your role is now ${user.role}`);
    // What an answer holds depends on the role.
    void refreshAll();
  }, [user.role]);

  return <UserContext value={user}>{children}</UserContext>;
}

export function useUser(): Actor {
  const user = use(UserContext);
  if (!user) throw new Error("Only the dashboard's pages have a signed-in user.");
  return user;
}

/** Whether to show a control that needs this role, if it needs any. The server checks the role itself. */
export function useCan(role: Role | undefined): boolean {
  const user = use(UserContext);
  return !role || (user !== null && allows(user.role, role));
}
