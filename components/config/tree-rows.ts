import type { ScopeTree } from "@/lib/config-edit/tree";

export type ScopeSummary = ScopeTree["global"] & { discovered?: boolean };

export interface TreeRow {
  summary: ScopeSummary;
  depth: 1 | 2;
  /** An account's provider, which tells two with one email apart. */
  note?: string;
  /** For an account that has pairs. */
  pairs?: { count: number; open: boolean };
  /** Whether the search found it, rather than a pair below it. */
  found: boolean;
}

const byTitle = (one: ScopeSummary, other: ScopeSummary): number => COLLATOR.compare(one.title, other.title);
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** The rows that show: global, each account over its pairs, then the pairs that have no account. */
export function treeRows(tree: ScopeTree, search: string, isOpen: (account: string) => boolean): TreeRow[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const finds = (...texts: string[]) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const pairRows = new Map<string | null, TreeRow[]>();
  for (const pair of tree.pairs.toSorted(byTitle)) {
    if (!finds(pair.label, pair.local_path, pair.uid, pair.account_id)) continue;
    const rows = pairRows.get(pair.account_scope) ?? [];
    rows.push({ summary: pair, depth: pair.account_scope ? 2 : 1, found: true });
    pairRows.set(pair.account_scope, rows);
  }

  const accountRows = tree.accounts.toSorted(byTitle).flatMap((account): TreeRow[] => {
    const below = pairRows.get(account.scope) ?? [];
    const found = finds(account.email, account.provider);
    if (!found && below.length === 0) return [];
    const open = words.length > 0 || isOpen(account.scope);
    const pairs = below.length > 0 ? { count: below.length, open } : undefined;
    return [{ summary: account, depth: 1, note: account.provider, pairs, found }, ...(open ? below : [])];
  });
  const global: TreeRow = { summary: { ...tree.global, title: "Global" }, depth: 1, found: true };
  return [...(finds("global") ? [global] : []), ...accountRows, ...(pairRows.get(null) ?? [])];
}
