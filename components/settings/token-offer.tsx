"use client";

import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { Checkbox, Field } from "@/components/ui/field";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import type { Token } from "@/lib/access/tokens";
import { ROLE_WORDS } from "./roles";

/** The tokens that a user made, each with a box to revoke it. `ids` are the ticked ones. */
export function useTokenOffer(userId: string): { ids: string[]; offer: ReactNode } {
  const tokens = useApi("GET /api/tokens", { query: { limit: 1000 } });
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const theirs = tokens.data?.items.filter(({ user_id }) => user_id === userId) ?? [];
  // A producer whose token is refused may drop its events, so an ingest token goes only when it is ticked by hand.
  const isTicked = ({ id, role }: Token): boolean => chosen[id] ?? role !== "ingest";

  const boxes = theirs.length > 0 && (
    <fieldset className="min-w-0 space-y-3 rounded-lg border px-3 pt-1 pb-3">
      <legend className="px-1 font-medium">Tokens made by this user</legend>
      <p className="text-muted">A token keeps working, with its own role, unless you revoke it.</p>
      {theirs.map((token) => (
        <Field
          key={token.id}
          inline
          label={<span className="wrap-anywhere">Revoke {token.name}</span>}
          hint={
            <>
              {ROLE_WORDS[token.role].name}. Last used:{" "}
              {token.last_used_at ? <RelativeTime time={token.last_used_at} /> : "never"}
            </>
          }
        >
          <Checkbox
            checked={isTicked(token)}
            onCheckedChange={(on) => setChosen({ ...chosen, [token.id]: on === true })}
          />
        </Field>
      ))}
    </fieldset>
  );
  return { ids: theirs.filter(isTicked).map(({ id }) => id), offer: <Loaded resource={tokens}>{() => boxes}</Loaded> };
}
