import { type ReactNode, useState } from "react";
import { useAll } from "@/components/api/use-api";
import { Select } from "@/components/ui/field";
import { capital } from "@/components/ui/format";
import { type NamedScope, namedAccount, scopeName } from "./scopes";

/** The accounts and pairs. */
export function useNamedScopes(): NamedScope[] {
  return [
    ...useAll("GET /api/accounts").map(namedAccount),
    ...useAll("GET /api/pairs").map(({ scope, title }) => ({ scope, label: title })),
  ];
}

/** A form's control named `scope`. `global` is what to call that choice. */
export function ScopeSelect({ initial, global }: { initial?: string | null; global: string }): ReactNode {
  const [value, setValue] = useState(initial ?? "global");
  const options = useNamedScopes().map((named) => [named.scope, capital(scopeName(named))] as const);
  const isListed = value === "global" || options.some(([scope]) => scope === value);
  return (
    <Select name="scope" options={options} value={value} onChange={({ target }) => setValue(target.value)}>
      <option value="global">{global}</option>
      {!isListed && <option>{value}</option>}
    </Select>
  );
}
