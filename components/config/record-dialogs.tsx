import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { mutate } from "swr";
import { api } from "@/components/api/client";
import { ActionDialog } from "@/components/ui/dialog";
import { Field, Input, Select, TextField, VERBATIM } from "@/components/ui/field";
import type { Dependant } from "@/lib/config-edit/review";
import type { PairView } from "@/lib/config-edit/tree";
import { type Scope, subjectAt } from "@/lib/events/scope";
import { type BodyOf, prepare, urlOf } from "@/server/api/client/calls";
import { Effects } from "./diff";
import { type DryRun, Review, removableIn, SaveRefusal, tryOut, useConsent } from "./review";
import { useScope } from "./scope-layout";
import { kindOf, namedAccount, type ScopeSummary, useScopeTree } from "./scopes";

const PROVIDERS = ["gdrive", "nextcloud", "dropbox", "onedrive", "box"];
const ID_HINT =
  "What its events carry as pair_id: the uid in the daemon's file. If it has none, leave this empty, and give the account and folders exactly as they are there.";

export function AccountDialog(): ReactNode {
  const [, choose] = useScope();
  return (
    <ActionDialog
      title="Add an account"
      description="Accounts also appear by themselves, with their first event."
      action="Add account"
      onSubmit={(body: BodyOf<"POST /api/accounts">) => api("POST /api/accounts", { body })}
      onSaved={({ scope }) => choose(scope)}
    >
      <TextField name="email" label="Email" inputMode="email" placeholder="work@example.com" required {...VERBATIM} />
      <Field name="provider" label="Provider" hint="As its events name it.">
        <Input suggestions={PROVIDERS} defaultValue="gdrive" required {...VERBATIM} />
      </Field>
    </ActionDialog>
  );
}

/** Without a pair, it adds one. Of a pair, only what changes is sent, so that another admin's edit is not undone. */
export function PairDialog({ pair }: { pair?: PairView }): ReactNode {
  const accounts = useScopeTree().data?.accounts ?? [];
  const [scope, choose] = useScope();
  // An edit has no dry run: a first refusal lists the dependants, and the next request removes them if that is agreed.
  const [dependants, setDependants] = useState<Dependant[]>();
  const consent = useConsent(dependants);
  const unlisted = pair?.account_id && !pair.account_scope ? pair : undefined;
  const chosenAccount = accounts.find((account) => account.scope === scope)?.scope;
  const home = unlisted ? "unlisted" : ((pair ? pair.account_scope : chosenAccount) ?? "");

  async function save({ account: chosen, uid, ...fields }: Record<string, string>): Promise<PairView> {
    const { provider, email = "" } = accounts.find((account) => account.scope === chosen) ?? {};
    const edits = Object.fromEntries(
      Object.entries(fields).filter(([name, value]) => value !== pair?.[name as keyof PairView]),
    );
    // A pair may name its account loosely, and an edit of its label should leave that as it is.
    const body = pair && chosen === home ? edits : { ...edits, provider, account_id: email };
    if (!pair) {
      const given = Object.entries({ ...body, uid: uid?.trim() }).filter(([, value]) => value);
      return api("POST /api/pairs", { body: Object.fromEntries(given) });
    }
    const query = { remove_dependants: (dependants && !consent.isWithheld) || undefined };
    try {
      return await api("PATCH /api/pairs/{uid}", { params: { uid: pair.uid }, query, body });
    } catch (error) {
      setDependants(removableIn(error));
      throw new Error("Nothing was saved yet.");
    }
  }

  const folder = (name: "local_path" | "remote_folder_id", label: string, example: string) => (
    <TextField name={name} label={label} placeholder={example} defaultValue={pair?.[name]} {...VERBATIM} />
  );
  const options = accounts.map((account) => [account.scope, namedAccount(account).label] as const);
  return (
    <ActionDialog
      title={pair ? "Edit the pair" : "Add a pair"}
      description={!pair && "A pair is a synced folder. Pairs also appear by themselves, with their first event."}
      action={pair ? "Save" : "Add pair"}
      onSubmit={save}
      onSaved={(saved) => saved.scope !== scope && choose(saved.scope)}
    >
      <TextField name="label" label="Label" placeholder="Documents" defaultValue={pair?.label} />
      <Field name="account" label="Account" hint="It inherits this account's settings.">
        <Select options={options} defaultValue={home}>
          <option value="">No account</option>
          {unlisted && <option value="unlisted">{`${unlisted.account_id} (${unlisted.provider}, not listed)`}</option>}
        </Select>
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        {folder("local_path", "Local folder", "/home/me/Documents")}
        {folder("remote_folder_id", "Remote folder", "root")}
      </div>
      {!pair && <TextField name="uid" label="ID" hint={ID_HINT} className="font-mono" {...VERBATIM} />}
      {consent.question}
    </ActionDialog>
  );
}

export function DeleteDialog({ summary: { scope, title } }: { summary: ScopeSummary }): ReactNode {
  const [, choose] = useScope();
  const [tried, setTried] = useState<DryRun>();
  const [error, setError] = useState<Error>();
  const kind = kindOf(scope);

  useEffect(() => {
    const dryRun = (remove_dependants?: true) =>
      api("GET /api/scopes/deletion", { query: { scope, remove_dependants } });
    tryOut(dryRun).then(setTried, setError);
  }, [scope]);

  async function remove(): Promise<void> {
    const { pair, account } = subjectAt(scope as Scope);
    const query = { remove_dependants: tried?.remove_dependants };
    if (pair) await api("DELETE /api/pairs/{uid}", { params: { uid: pair } });
    if (account) await api("DELETE /api/accounts", { query: { ...account, ...query } });
    choose("global");
    // The page has to leave the scope that is gone before everything on it is read again.
    await mutate(urlOf(prepare("GET /api/scopes")));
    toast.success(`Deleted ${title}`);
  }

  const pairs = kind === "account" ? " Its pairs stay, without its settings." : "";
  return (
    <Review
      danger
      tried={tried}
      title={`Delete ${title}?`}
      description={`Its settings and its own targets go.${pairs} Events that are already stored say no more than they do now, and go nowhere new. A new event brings the ${kind} back, without its settings.`}
      action={`Delete ${kind}`}
      onSubmit={remove}
    >
      {error && <SaveRefusal error={error} />}
      {tried && <h3 className="font-medium">For later events</h3>}
      {tried && <Effects diff={tried.diff} />}
    </Review>
  );
}
