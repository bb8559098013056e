"use client";

import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { ProducerSnippets } from "@/components/onboarding/producer-snippets";
import { Button } from "@/components/ui/button";
import { Confirm, ShownOnce } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { NewToken, Token } from "@/lib/access/tokens";
import { ROLES } from "@/lib/base/roles";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS, RoleField } from "./roles";

export function Tokens(): ReactNode {
  const tokens = useApi("GET /api/tokens", { query: { limit: 1000 }, live: true });
  const [making, setMaking] = useState(false);
  const head = (
    <>
      <Th>Name</Th>
      <Th>Role</Th>
      <Th>Made by</Th>
      <Th>Made</Th>
      <Th>Last used</Th>
      <Th>
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  const make = (
    <Button variant="primary" onClick={() => setMaking(true)}>
      <Plus /> Make a token
    </Button>
  );
  return (
    <Section title="API tokens" description="How programs sign in. Give each its own." actions={make}>
      <Loaded resource={tokens}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={KeyRound} title="No tokens yet">
              A program needs a token with the ingest role to post events.
            </EmptyState>
          ) : (
            <Table label="API tokens" head={head}>
              {items.map((token) => (
                <TokenRow key={token.id} token={token} />
              ))}
            </Table>
          )
        }
      </Loaded>
      {making && <MakeToken onClose={() => setMaking(false)} />}
    </Section>
  );
}

function TokenRow({ token }: { token: Token }): ReactNode {
  const [revoking, setRevoking] = useState(false);
  return (
    <Tr>
      <Td wide className="space-x-2">
        <span className="font-medium wrap-anywhere">{token.name}</span>
        <span className="font-mono text-xs text-faint">…{token.hint}</span>
      </Td>
      <Td>{ROLE_WORDS[token.role].name}</Td>
      <Td label="Made by" className="text-muted wrap-anywhere">
        {token.made_by ?? "Not known"}
      </Td>
      <Td className="text-muted max-md:hidden">
        <RelativeTime time={token.created_at} />
      </Td>
      <Td label="Last used" className="text-muted">
        {token.last_used_at ? <RelativeTime time={token.last_used_at} /> : "Never"}
      </Td>
      <Td className="text-right max-md:ml-auto md:py-1.5">
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
        {revoking && (
          <Confirm
            danger
            title={`Revoke ${token.name}?`}
            description="Whatever uses this token is refused from now on. This cannot be undone."
            action="Revoke token"
            onConfirm={() => api("DELETE /api/tokens/{id}", { params: { id: token.id } }).then(refreshAll)}
            onClose={() => setRevoking(false)}
          />
        )}
      </Td>
    </Tr>
  );
}

function MakeToken({ onClose }: { onClose(): void }): ReactNode {
  const [made, setMade] = useState<NewToken>();
  const form = useSubmit(async (body: BodyOf<"POST /api/tokens">) => {
    setMade(await api("POST /api/tokens", { body }));
    await refreshAll();
  });
  if (made) {
    return (
      <ShownOnce title={`Token for ${made.name}`} secrets={[{ label: "token", value: made.token }]} onClose={onClose}>
        {made.role === "ingest" && <ProducerSnippets token={made.token} />}
      </ShownOnce>
    );
  }
  return (
    <FormDialog title="Make a token" action="Make token" form={form} onClose={onClose}>
      <Field label="Name" error={form.errorAt("name")} hint="What will use it. The audit log shows this name.">
        <Input name="name" autoComplete="off" placeholder="sync daemon on the NAS" required />
      </Field>
      <RoleField roles={ROLES} initial="ingest" />
    </FormDialog>
  );
}
