import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight, FileLock2, TriangleAlert } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useMemo, useRef, useState } from "react";
import { cn } from "@/components/ui/cn";
import { SearchInput } from "@/components/ui/field";
import { formatCount } from "@/lib/base/counts";
import type { ScopeTree } from "@/lib/config-edit/tree";
import { ScopeIcon, type ScopeSummary } from "./scopes";

const ROW_HEIGHT = 32;
/** With more pairs than this, the accounts start folded. */
const FEW_PAIRS = 25;

interface TreeRow {
  summary: ScopeSummary;
  /** The scope of the account that it stands under. */
  parent?: string | null;
  /** An account's provider, which tells two with one email apart. */
  note?: string;
  /** For an account that has pairs. */
  pairs?: { count: number; open: boolean };
  /** Whether the search found it, rather than a pair below it. */
  found: boolean;
}

interface Props {
  tree: ScopeTree;
  chosen: string;
  onChoose(scope: string): void;
  autoFocus: boolean;
}

/** Every scope, searchable. It draws only the rows in view, and is one stop for the Tab key. */
export function ScopePicker({ tree, chosen, onChoose, autoFocus }: Props): ReactNode {
  const id = useId();
  const [search, setSearch] = useQueryState("q", parseAsString.withDefault(""));
  const [folds, setFolds] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [cursor, setCursor] = useState<string>();
  const fold = (scope: string, open: boolean) => setFolds(new Map(folds).set(scope, open));
  // The chosen scope's account opens. It stays open after another choice, or the rows would jump under the pointer.
  const home = tree.pairs.find(({ scope }) => scope === chosen)?.account_scope ?? chosen;
  if (!folds.has(home)) fold(home, true);
  // Scrolling renders again at every frame, and must not sort the pairs each time.
  const rows = useMemo(() => treeRows(tree, search, folds), [tree, search, folds]);

  const pointed = rows.findIndex(({ summary }) => summary.scope === (cursor ?? (search ? undefined : chosen)));
  const firstFound = rows.findIndex(({ found }) => found);
  const active = pointed >= 0 ? pointed : Math.max(firstFound, 0);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    // A screen reader follows the active row, so it has to exist even when it is scrolled away.
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  });
  const reveal = useEffectEvent(() => list.scrollToIndex(active));
  // biome-ignore lint/correctness/useExhaustiveDependencies: these move the active row; a fold or a refresh must not scroll
  useEffect(() => reveal(), [cursor, chosen, search]);

  const moveTo = (index: number) => setCursor(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.summary.scope);

  function choose({ summary: { scope }, parent }: TreeRow): void {
    fold(parent ?? scope, true);
    setCursor(scope);
    onChoose(scope);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[active];
    if (!row || event.ctrlKey || event.metaKey) return;
    const { key } = event;
    if (key === "ArrowDown" || key === "j") moveTo(active + 1);
    else if (key === "ArrowUp" || key === "k") moveTo(active - 1);
    else if (key === "Home" || key === "End") moveTo(key === "Home" ? 0 : rows.length);
    else if (key === "ArrowRight") fold(row.summary.scope, true);
    else if (key === "ArrowLeft" && row.parent) setCursor(row.parent);
    else if (key === "ArrowLeft") fold(row.summary.scope, false);
    else if (key === "Enter" || key === " ") choose(row);
    else return;
    event.preventDefault();
  }

  return (
    <div className="flex min-h-0 flex-1 flex-col gap-2">
      <SearchInput
        label="Find an account or a pair"
        autoFocus={autoFocus}
        value={search}
        onChange={(event) => {
          setSearch(event.target.value);
          setCursor(undefined);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter") onKeyDown(event);
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          scroller.current?.focus();
        }}
      />
      {rows.length === 0 && <p className="px-2 py-4 text-muted">No account or pair matches.</p>}
      <div
        ref={scroller}
        role="tree"
        aria-label="Scopes"
        aria-activedescendant={`${id}-${active}`}
        tabIndex={0}
        hidden={rows.length === 0}
        onKeyDown={onKeyDown}
        className="group/tree min-h-0 overflow-y-auto outline-none"
      >
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index];
            if (!row) return null;
            return (
              // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the tree has the focus and the keys
              <div
                key={row.summary.scope}
                id={`${id}-${index}`}
                role="treeitem"
                aria-level={row.parent ? 2 : 1}
                aria-selected={row.summary.scope === chosen}
                aria-expanded={row.pairs?.open}
                title={[row.summary.title, row.note].filter(Boolean).join(" · ")}
                onClick={() => choose(row)}
                style={{ top: start, height: ROW_HEIGHT }}
                className={cn(
                  "absolute inset-x-0 flex cursor-pointer items-center gap-1.5 rounded-md pr-2 text-muted -outline-offset-2 outline-focus",
                  "hover:bg-hover/60 aria-selected:bg-hover aria-selected:font-medium aria-selected:text-ink",
                  row.parent && "pl-5",
                  index === active && "group-focus-visible/tree:outline-2",
                )}
              >
                <RowContent row={row} onFold={(open) => fold(row.summary.scope, open)} />
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function RowContent({ row: { summary, pairs }, onFold }: { row: TreeRow; onFold(open: boolean): void }): ReactNode {
  const { scope, title, has_block, managed, discovered, disabled_at, warnings } = summary;
  const cut = title.lastIndexOf("/") + 1;
  const folded = pairs && !pairs.open && formatCount(pairs.count);
  return (
    <>
      <span
        aria-hidden
        className="-mr-1.5 flex h-full w-6 shrink-0 items-center justify-center"
        onClick={(event) => {
          if (!pairs) return;
          event.stopPropagation();
          onFold(!pairs.open);
        }}
      >
        {pairs && <ChevronRight className={cn("size-3.5 text-faint", pairs.open && "rotate-90")} />}
      </span>
      <ScopeIcon scope={scope} />
      {/* Paths differ at their end, so it is the start that gives way. */}
      <span className="flex min-w-0 flex-1 overflow-hidden">
        <span className="truncate">{title.slice(0, cut)}</span>
        <span className="max-w-full shrink-0 truncate">{title.slice(cut)}</span>
      </span>
      {warnings.length > 0 && (
        <TriangleAlert role="img" aria-label="has a warning" className="size-3.5 shrink-0 text-warn" />
      )}
      {managed && <FileLock2 role="img" aria-label="managed" className="size-3.5 shrink-0 text-faint" />}
      <span className="text-xs font-normal text-faint empty:hidden">
        {disabled_at ? "off" : folded || (discovered && !has_block && "discovered")}
      </span>
      {has_block && !managed && scope !== "global" && (
        <span
          role="img"
          aria-label="has its own settings"
          title="Has its own settings"
          className="size-1.5 shrink-0 rounded-full bg-control"
        />
      )}
    </>
  );
}

const byTitle = (one: ScopeSummary, other: ScopeSummary): number => COLLATOR.compare(one.title, other.title);
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** The rows that show: global, each account over its pairs, then the pairs that have no account. */
function treeRows(tree: ScopeTree, search: string, folds: ReadonlyMap<string, boolean>): TreeRow[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const finds = (...texts: string[]) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const foundPairs = tree.pairs.filter((pair) => finds(pair.label, pair.local_path, pair.uid, pair.account_id));
  const pairRows = (parent: string | null): TreeRow[] =>
    foundPairs
      .filter(({ account_scope }) => account_scope === parent)
      .toSorted(byTitle)
      .map((summary) => ({ summary, parent, found: true }));

  const accountRows = tree.accounts.toSorted(byTitle).flatMap((account): TreeRow[] => {
    const below = pairRows(account.scope);
    const found = finds(account.email, account.provider);
    if (!found && below.length === 0) return [];
    const open = words.length > 0 || (folds.get(account.scope) ?? tree.pairs.length <= FEW_PAIRS);
    const pairs = below.length > 0 ? { count: below.length, open } : undefined;
    return [{ summary: account, note: account.provider, pairs, found }, ...(open ? below : [])];
  });
  const global: TreeRow = { summary: { ...tree.global, title: "Global" }, found: true };
  return [...(finds("global") ? [global] : []), ...accountRows, ...pairRows(null)];
}
