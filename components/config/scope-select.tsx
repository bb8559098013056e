"use client";

import { type ReactNode, useState } from "react";
import { useAll } from "@/components/api/common-reads";
import { capital } from "@/components/ui/format";
import { Select } from "@/components/ui/input";
import { type NamedScope, scopeName } from "./scopes";

/** The accounts and pairs. */
export function useNamedScopes(): NamedScope[] {
  return [
    ...useAll("GET /api/accounts").map(({ scope, email, provider }) => ({ scope, label: `${email} (${provider})` })),
    ...useAll("GET /api/pairs").map(({ scope, title }) => ({ scope, label: title })),
  ];
}

/** A form's control named `scope`. `global` is what to call that choice. */
export function ScopeSelect({ initial, global }: { initial?: string | null; global: string }): ReactNode {
  const [value, setValue] = useState(initial ?? "global");
  const scopes = useNamedScopes();
  const isListed = value === "global" || scopes.some(({ scope }) => scope === value);
  return (
    <Select name="scope" value={value} onChange={({ target }) => setValue(target.value)}>
      <option value="global">{global}</option>
      {!isListed && <option>{value}</option>}
      {scopes.map((named) => (
        <option key={named.scope} value={named.scope}>
          {capital(scopeName(named))}
        </option>
      ))}
    </Select>
  );
}
