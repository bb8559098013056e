export const ROLES = ["ingest", "viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** Who is asking. */
export interface Actor {
  kind: "user" | "token" | "system";
  id: string;
  /** What the audit log calls them: an email, or a token's name. */
  name: string;
  role: Role;
  /** The sign-in that a user is asking through. */
  sessionId?: string;
}

const HOLDERS: Record<Role, readonly Role[]> = {
  ingest: ["ingest", "admin"],
  viewer: ["viewer", "operator", "admin"],
  operator: ["operator", "admin"],
  admin: ["admin"],
};

/** Whether `role` may do what `needed` may. */
export function allows(role: Role, needed: Role): boolean {
  return HOLDERS[needed].includes(role);
}

/** Tierhook itself, acting on a setting or a file. */
export function systemActor(name: string): Actor {
  return { kind: "system", id: name, name, role: "admin" };
}
