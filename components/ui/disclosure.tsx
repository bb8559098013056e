import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import { type ComponentProps, type ReactNode, useState } from "react";
import { formatCount } from "@/lib/base/counts";

interface Props extends Omit<ComponentProps<typeof Collapsible.Root>, "title"> {
  title: ReactNode;
  /** A few words on what is inside, so that it need not be opened. */
  summary?: ReactNode;
  /** Opens it, as an error inside should. */
  mustOpen?: boolean;
}

/** A folded section. Its content stays mounted, so fields inside keep what was typed. */
export function Disclosure({ title, summary, mustOpen, defaultOpen = false, children, ...props }: Props): ReactNode {
  const [open, setOpen] = useState(defaultOpen);
  if (mustOpen && !open) setOpen(true);
  return (
    <Collapsible.Root open={open} onOpenChange={setOpen} {...props}>
      <Collapsible.Trigger className="group flex min-h-10 w-full items-center gap-2 rounded-md text-left">
        <ChevronRight className="size-3.5 shrink-0 text-faint transition-transform group-data-[state=open]:rotate-90" />
        <span className="shrink-0 font-medium">{title}</span>
        {summary && !open && <span className="ml-auto min-w-0 truncate pl-3 text-xs text-faint">{summary}</span>}
      </Collapsible.Trigger>
      <Collapsible.Content forceMount className="pt-1 pb-4 data-[state=closed]:hidden">
        {children}
      </Collapsible.Content>
    </Collapsible.Root>
  );
}

interface FirstFewProps<Item> {
  items: Item[];
  few: number;
  /** The button's words. */
  more?(count: number): string;
  children(item: Item): ReactNode;
}

/** The start of a list that may have a thousand items, and a button for the rest. */
export function FirstFew<Item>({ items, few, more, children }: FirstFewProps<Item>): ReactNode {
  const [all, setAll] = useState(false);
  return (
    <>
      {(all ? items : items.slice(0, few)).map(children)}
      {!all && items.length > few && (
        <button type="button" className="link px-1 text-muted" onClick={() => setAll(true)}>
          {more?.(items.length - few) ?? `and ${formatCount(items.length - few)} more`}
        </button>
      )}
    </>
  );
}
