import { ChevronsUpDown, SearchX } from "lucide-react";
import { createSerializer, parseAsString, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SidePanel } from "@/components/ui/dialog";
import { capital } from "@/components/ui/format";
import { EmptyState, Loaded } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import type { ScopeExplanation } from "@/lib/config/views";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { scopeSchema } from "@/lib/events/schemas";
import { Remarks } from "./diff";
import { ScopePicker } from "./scope-picker";
import { ScopeIcon, type ScopeSummary, scopeName, useNamedScopes, useScopeTree, withNames } from "./scopes";

/** The parameters that open a form at the chosen scope. */
const FORM_PARAMETERS = {
  target: parseAsString,
  override: parseAsString,
  add: parseAsString,
  defaults: parseAsString,
};

// Global stays in the URL too: without a scope, the Resolver shows all pairs.
const PARAMETERS = {
  ...FORM_PARAMETERS,
  scope: parseAsString.withDefault("global").withOptions({ clearOnDefault: false }),
};

/** The chosen scope, which lives in the URL. A form that was asked for at one scope does not follow to the next. */
export function useScope(): [scope: string, choose: (scope: string) => void] {
  const [{ scope }, set] = useQueryStates(PARAMETERS, { history: "push" });
  const choose = (chosen: string) => set({ scope: chosen, target: null, override: null, add: null, defaults: null });
  return [scopeSchema.safeParse(scope).data ?? scope, choose];
}

type OpenForm = Record<keyof typeof FORM_PARAMETERS, string | null>;
const addressWith = createSerializer(FORM_PARAMETERS);

/**
 * The form that the URL opens, and how to open or close one. These write to the history at once: nuqs would queue
 * the change, and drop it when the form's guard against Back adds its entry, which closes the form.
 */
export function useOpenForm(): [open: OpenForm, show: (form: Partial<OpenForm>) => void, close: () => void] {
  const [open] = useQueryStates(FORM_PARAMETERS);
  return [
    open,
    (form) => history.pushState(null, "", addressWith(location.href, form)),
    () => history.replaceState(null, "", addressWith(location.href, null)),
  ];
}

export interface ChosenScope {
  summary: ScopeSummary;
  tree: ScopeTree;
}

interface Props {
  /** Goes under the tree. */
  treeActions?: ReactNode;
  children(chosen: ChosenScope): ReactNode;
}

/** The tree beside what a page says about the chosen scope. On a narrow screen the tree is behind a button. */
export function ScopeLayout({ treeActions, children }: Props): ReactNode {
  const [chosen, setChosen] = useScope();
  // The scope at which the tree's panel was opened. A dialog that adds an account or a pair chooses it too.
  const [pickingAt, setPickingAt] = useState<string>();
  if (pickingAt && pickingAt !== chosen) setPickingAt(undefined);

  function choose(scope: string): void {
    setChosen(scope);
    setPickingAt(undefined);
  }

  return (
    <Loaded resource={useScopeTree()}>
      {(tree) => {
        const summary = [tree.global, ...tree.accounts, ...tree.pairs].find(({ scope }) => scope === chosen);
        const picker = (autoFocus: boolean) => (
          <>
            <ScopePicker tree={tree} chosen={chosen} onChoose={choose} autoFocus={autoFocus} />
            {treeActions}
          </>
        );
        return (
          <div className="grid grid-cols-1 items-start gap-x-8 gap-y-5 xl:grid-cols-[17rem_minmax(0,1fr)]">
            <div className="sticky top-14 flex max-h-[calc(100dvh-9rem)] flex-col gap-2 max-xl:hidden">
              {picker(false)}
            </div>
            <Button
              aria-haspopup="dialog"
              className="justify-start md:max-w-sm xl:hidden"
              onClick={() => setPickingAt(chosen)}
            >
              {summary && <ScopeIcon scope={chosen} />}
              <span className="sr-only">Scope:</span>
              <span className="truncate">
                {summary ? capital(scopeName({ scope: chosen, label: summary.title })) : "Choose"}
              </span>
              <ChevronsUpDown className="ml-auto text-faint" />
            </Button>
            {pickingAt && (
              <SidePanel title="Choose a scope" onClose={() => setPickingAt(undefined)}>
                <div className="flex h-full flex-col gap-2">{picker(true)}</div>
              </SidePanel>
            )}
            {summary ? (
              <div key={chosen} className="space-y-6">
                {children({ summary, tree })}
              </div>
            ) : (
              <EmptyState
                icon={SearchX}
                title="There is no such account or pair"
                action={<Button onClick={() => choose("global")}>Go to global</Button>}
              >
                It may have been deleted.
              </EmptyState>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

/** Which scope this is, and where it stands in the tree. */
export function ScopeHeader({ summary, tree, actions }: ChosenScope & { actions: ReactNode }): ReactNode {
  const { scope, title, managed, discovered, has_block } = summary;
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-64">
        <div className="flex flex-wrap items-center gap-x-2">
          <h2 className="min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">
            {scope === "global" ? "Global" : title}
          </h2>
          {managed && <Badge tone="info">Managed</Badge>}
          {discovered && !has_block && (
            <Badge title="An event named it, and nobody has configured it yet.">Discovered</Badge>
          )}
        </div>
        <p className="mt-0.5 text-muted wrap-anywhere">{describe(scope, tree)}</p>
      </div>
      <div className="flex items-center gap-2">{actions}</div>
    </div>
  );
}

function describe(scope: string, { accounts, pairs }: ScopeTree): ReactNode {
  const account = accounts.find((one) => one.scope === scope);
  if (account) {
    return `${account.provider} account with ${plural(pairs.filter((pair) => pair.account_scope === scope).length, "pair")}`;
  }
  const pair = pairs.find((one) => one.scope === scope);
  if (!pair) return "What every account and pair inherits.";
  const home = accounts.find((one) => one.scope === pair.account_scope);
  return (
    <>
      {home ? `Pair of ${home.email}` : "Pair without an account"}
      {pair.local_path && pair.local_path !== pair.title && ` · ${pair.local_path}`}
      <span className="block font-mono text-xs/5 text-faint">{pair.uid}</span>
    </>
  );
}

/** What the resolver has to say about a scope besides its targets. */
export function Warnings({ explanation: { warnings, event } }: { explanation: ScopeExplanation }): ReactNode {
  const scopes = useNamedScopes();
  const lines = [...warnings, ...(event?.notes ?? [])].map((line) => withNames(line, scopes));
  return <Remarks lines={lines} few={5} more={(count) => `Show ${plural(count, "more warning")}`} />;
}
