import { type ReactNode, useState } from "react";
import { SelectField } from "@/components/ui/field";
import type { Role } from "@/lib/base/roles";

export const ROLE_WORDS: Record<Role, { name: string; may: string }> = {
  ingest: { name: "Ingest", may: "Can post events, and nothing else." },
  viewer: { name: "Viewer", may: "Can read, without payloads, URLs or header values." },
  operator: { name: "Operator", may: "Can also read payloads, test, replay, discard, pause and stop." },
  admin: { name: "Admin", may: "Can do everything, including changing targets, users and tokens." },
};

interface Props<Offered extends Role> {
  roles: readonly Offered[];
  initial: Offered;
  onChange?(role: NoInfer<Offered>): void;
}

/** A form's `role`, with what the chosen one may do. */
export function RoleField<Offered extends Role>({ roles, initial, onChange }: Props<Offered>): ReactNode {
  const [role, setRole] = useState(initial);
  const options = roles.map((value) => [value, ROLE_WORDS[value].name] as const);
  function choose(next: Offered): void {
    setRole(next);
    onChange?.(next);
  }
  return (
    <SelectField
      label="Role"
      name="role"
      hint={ROLE_WORDS[role].may}
      value={role}
      options={options}
      onValueChange={choose}
    />
  );
}
