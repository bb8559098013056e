"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { useSubmit } from "@/components/api/use-submit";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Select } from "@/components/ui/input";
import { VERBATIM } from "@/components/ui/verbatim";
import type { AccountView } from "@/lib/config-edit/accounts";
import type { PairView } from "@/lib/config-edit/pairs";
import type { BodyOf } from "@/server/api/client/calls";
import { useDependants } from "./dependants";
import { useScope } from "./use-scope";

const PROVIDERS = ["gdrive", "nextcloud", "dropbox", "onedrive", "box"];

export function AccountDialog({ onClose }: { onClose(): void }): ReactNode {
  const [, choose] = useScope();
  const form = useSubmit(async (body: BodyOf<"POST /api/accounts">) => {
    const account = await api("POST /api/accounts", { body });
    await refreshAll();
    choose(account.scope);
    onClose();
  });
  return (
    <FormDialog
      title="Add an account"
      description="Accounts also appear by themselves, with their first event."
      action="Add account"
      form={form}
      onClose={onClose}
    >
      <Field label="Email" error={form.errorAt("email")}>
        <Input name="email" inputMode="email" placeholder="work@example.com" required {...VERBATIM} />
      </Field>
      <Field label="Provider" error={form.errorAt("provider")} hint="As its events name it.">
        <Input name="provider" list="providers" defaultValue="gdrive" required {...VERBATIM} />
      </Field>
      <datalist id="providers">
        {PROVIDERS.map((provider) => (
          <option key={provider} value={provider} />
        ))}
      </datalist>
    </FormDialog>
  );
}

interface PairProps {
  /** Absent for a new pair. */
  pair?: PairView;
  accounts: AccountView[];
  onClose(): void;
}

export function PairDialog({ pair: latest, accounts, onClose }: PairProps): ReactNode {
  // The pair as it was when the form opened. Only changes to it are sent, so that another admin's edit is not undone.
  const [pair] = useState(latest);
  const [scope, choose] = useScope();
  const dependants = useDependants();
  const unlisted = pair?.account_id && !pair.account_scope ? pair : undefined;
  const home = pair
    ? unlisted
      ? "unlisted"
      : pair.account_scope
    : accounts.find((account) => account.scope === scope)?.scope;

  const form = useSubmit(async ({ account: chosen, uid, ...fields }) => {
    const { provider, email = "" } = accounts.find((account) => account.scope === chosen) ?? {};
    const edits = Object.fromEntries(
      Object.entries(fields).filter(([name, value]) => value !== pair?.[name as keyof PairView]),
    );
    // A pair may name its account loosely, and an edit of its label should leave that as it is.
    const body = pair && chosen === (home ?? "") ? edits : { ...edits, provider, account_id: email };
    if (pair) {
      const params = { uid: pair.uid };
      if (!(await dependants.send((query) => api("PATCH /api/pairs/{uid}", { params, query, body })))) return;
      await refreshAll();
    } else {
      const given = Object.entries({ ...body, uid: uid?.trim() }).filter(([, value]) => value);
      const made = await api("POST /api/pairs", { body: Object.fromEntries(given) });
      await refreshAll();
      choose(made.scope);
    }
    onClose();
  });
  return (
    <FormDialog
      title={pair ? "Edit the pair" : "Add a pair"}
      description={!pair && "A pair is a synced folder. Pairs also appear by themselves, with their first event."}
      action={pair ? "Save" : "Add pair"}
      form={form}
      onClose={onClose}
    >
      <Field label="Label" error={form.errorAt("label")}>
        <Input name="label" autoComplete="off" placeholder="Documents" defaultValue={pair?.label} />
      </Field>
      <Field label="Account" hint="It inherits this account's settings.">
        <Select name="account" defaultValue={home ?? ""}>
          <option value="">No account</option>
          {unlisted && <option value="unlisted">{`${unlisted.account_id} (${unlisted.provider}, not listed)`}</option>}
          {accounts.map((account) => (
            <option key={account.scope} value={account.scope}>{`${account.email} (${account.provider})`}</option>
          ))}
        </Select>
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Local folder" error={form.errorAt("local_path")}>
          <Input name="local_path" placeholder="/home/me/Documents" defaultValue={pair?.local_path} {...VERBATIM} />
        </Field>
        <Field label="Remote folder" error={form.errorAt("remote_folder_id")}>
          <Input name="remote_folder_id" placeholder="root" defaultValue={pair?.remote_folder_id} {...VERBATIM} />
        </Field>
      </div>
      {!pair && (
        <Field
          label="ID"
          error={form.errorAt("uid")}
          hint="What its events carry as pair_id: the uid in the daemon's file. If it has none, leave this empty, and give the account and folders exactly as they are there."
        >
          <Input name="uid" className="font-mono" {...VERBATIM} />
        </Field>
      )}
      {dependants.notice}
    </FormDialog>
  );
}
