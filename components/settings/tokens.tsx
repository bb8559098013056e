import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { ProducerSnippets } from "@/components/onboarding/producer-snippets";
import { Button } from "@/components/ui/button";
import { ActionDialog, ShownOnce } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/layout";
import { showDialog } from "@/components/ui/show-dialog";
import { EmptyState, LoadedList } from "@/components/ui/states";
import { Table, Td, TimeTd, Tr } from "@/components/ui/table";
import type { NewToken, Token } from "@/lib/access/tokens";
import { ROLES } from "@/lib/base/roles";
import type { BodyOf } from "@/server/api/client/calls";
import { ROLE_WORDS, RoleField } from "./roles";

export default function Tokens(): ReactNode {
  const tokens = useApi("GET /api/tokens", { query: { limit: 1000 }, live: true });
  const make = (
    <Button icon={Plus} variant="primary" dialog={<MakeToken />}>
      Make a token
    </Button>
  );
  const empty = (
    <EmptyState icon={KeyRound} title="No tokens yet">
      A program needs a token with the ingest role to post events.
    </EmptyState>
  );
  return (
    <Section title="API tokens" description="How programs sign in. Give each its own." actions={make}>
      <LoadedList resource={tokens} empty={empty}>
        {(items) => (
          <Table label="API tokens">
            {items.map((token) => (
              <TokenRow key={token.id} token={token} />
            ))}
          </Table>
        )}
      </LoadedList>
    </Section>
  );
}

function TokenRow({ token }: { token: Token }): ReactNode {
  const revoke = (
    <ActionDialog
      danger
      title={`Revoke ${token.name}?`}
      description="Whatever uses this token is refused from now on. This cannot be undone."
      action="Revoke token"
      onSubmit={() => api("DELETE /api/tokens/{id}", { params: { id: token.id } })}
    />
  );
  return (
    <Tr>
      <Td head="Name" wide className="space-x-2">
        <span className="font-medium wrap-anywhere">{token.name}</span>
        <span className="font-mono text-xs text-faint">…{token.hint}</span>
      </Td>
      <Td head="Role">{ROLE_WORDS[token.role].name}</Td>
      <Td label="Made by" className="text-muted wrap-anywhere">
        {token.made_by ?? "Not known"}
      </Td>
      <TimeTd head="Made" className="max-md:hidden" time={token.created_at} />
      <TimeTd label="Last used" time={token.last_used_at} none="Never" />
      <Td className="text-right max-md:ml-auto md:py-1.5">
        <Button size="sm" aria-label={`Revoke ${token.name}`} dialog={revoke}>
          Revoke
        </Button>
      </Td>
    </Tr>
  );
}

function MakeToken(): ReactNode {
  const make = (body: BodyOf<"POST /api/tokens">) => api("POST /api/tokens", { body });
  const handOver = ({ name, role, token }: NewToken) =>
    showDialog(
      <ShownOnce title={`Token for ${name}`} secrets={[{ label: "token", value: token }]}>
        {role === "ingest" && <ProducerSnippets token={token} />}
      </ShownOnce>,
    );
  return (
    <ActionDialog title="Make a token" action="Make token" onSubmit={make} onSaved={handOver}>
      <Field label="Name" name="name" hint="What will use it. The audit log shows this name.">
        <Input autoComplete="off" placeholder="sync daemon on the NAS" required />
      </Field>
      <RoleField roles={ROLES} initial="ingest" />
    </ActionDialog>
  );
}
