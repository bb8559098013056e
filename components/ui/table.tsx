import {
  Children,
  type ComponentProps,
  cloneElement,
  createContext,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
  use,
  useState,
} from "react";
import { formatCount } from "@/lib/base/counts";
import { Button, Link } from "./button";
import { cn } from "./cn";
import { RelativeTime } from "./time";

const InHead = createContext(false);

interface TableProps {
  label: string;
  /** Shows only so many rows, until a press asks for all. */
  few?: number;
  className?: string;
  children: ReactNode;
}

/**
 * A table on a wide screen. On a narrow one the head goes, and each row's cells wrap like a paragraph.
 * Each cell names its column: the head is the first row drawn once more, with those names in place of the values.
 */
export function Table({ label, few = Infinity, className, children }: TableProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const rows = Children.toArray(children) as ReactElement[];
  const isFolded = !showsAll && rows.length > few;
  return (
    <>
      <div className={cn("card relative overflow-x-auto", className)}>
        <table aria-label={label} className="w-full max-md:block">
          <thead className="border-b max-md:hidden">
            <InHead value={true}>{rows[0] && cloneElement(rows[0], { key: "head" })}</InHead>
          </thead>
          <tbody className="divide-y max-md:block">{isFolded ? rows.slice(0, few) : rows}</tbody>
        </table>
      </div>
      {isFolded && (
        <Button size="sm" className="mt-3" onClick={() => setShowsAll(true)}>
          Show all {formatCount(rows.length)}
        </Button>
      )}
    </>
  );
}

export function Tr({ className, ...props }: ComponentProps<"tr">): ReactNode {
  if (use(InHead)) return <tr>{props.children}</tr>;
  const narrow = "max-md:flex max-md:flex-wrap max-md:items-center max-md:gap-x-3 max-md:gap-y-1.5 max-md:p-3";
  return <tr className={cn(narrow, className)} {...props} />;
}

interface TdProps extends ComponentProps<"td"> {
  /** The column's name, where that is not `label`. A column with neither holds the row's actions. */
  head?: ReactNode;
  /** Classes for both the cell and its head, such as a width or an alignment. */
  column?: string;
  /** Written before the value on a narrow screen, where there is no head. */
  label?: string;
  /** Takes a line of its own on a narrow screen. */
  wide?: boolean;
}

export function Td({ head, column, label, wide, className, ...props }: TdProps): ReactNode {
  if (use(InHead)) {
    const look = "h-9 whitespace-nowrap px-3 text-left text-xs font-medium text-faint first:pl-4 last:pr-4";
    return (
      <th scope="col" className={cn(look, column)}>
        {head ?? label ?? <span className="sr-only">Actions</span>}
      </th>
    );
  }
  return (
    <td
      data-label={label}
      className={cn(
        "max-md:min-w-0 max-md:empty:hidden md:px-3 md:py-2.5 md:last:pr-4 md:first:pl-4",
        label &&
          "max-md:before:mr-1.5 max-md:before:text-xs max-md:before:text-faint max-md:before:content-[attr(data-label)]",
        wide && "max-md:w-full",
        column,
        className,
      )}
      {...props}
    />
  );
}

interface TimeTdProps extends TdProps {
  time?: string | null;
  /** Shown while there is no time. */
  none?: string;
}

export function TimeTd({ time, none, className, ...props }: TimeTdProps): ReactNode {
  return (
    <Td className={cn("text-muted", className)} {...props}>
      {time ? <RelativeTime time={time} /> : none}
    </Td>
  );
}

/** A row that `j` and `k` stop at, and that a click anywhere opens. It holds one `RowLink` or `RowButton`. */
export function Row({ selected, className, ...props }: ComponentProps<"tr"> & { selected?: boolean }): ReactNode {
  return (
    <Tr
      data-row
      onClick={open}
      className={cn(
        "cursor-pointer -outline-offset-2 outline-focus hover:bg-hover/50 has-[[data-row-link]:focus-visible]:outline-2",
        selected && "bg-info-tint hover:bg-info-tint",
        className,
      )}
      {...props}
    />
  );
}

function open({ target, currentTarget: row, nativeEvent }: MouseEvent<HTMLElement>): void {
  // A tap on a time shows it exactly. React also passes up clicks from the row's menus, which are not inside it.
  const own = (nativeEvent as PointerEvent).pointerType === "touch" ? "a, button, input, time" : "a, button, input";
  const clicked = target as Element;
  if (!row.contains(clicked) || clicked.closest(own) || getSelection()?.type === "Range") return;
  const link = row.querySelector<HTMLElement>("[data-row-link]");
  link?.focus();
  link?.click();
}

const LOOK = "scroll-my-28 text-left font-medium outline-none wrap-anywhere";

export function RowLink({ className, ...props }: ComponentProps<typeof Link>): ReactNode {
  return <Link data-row-link className={cn(LOOK, className)} {...props} />;
}

export function RowButton({ className, ...props }: ComponentProps<"button">): ReactNode {
  return <button type="button" data-row-link className={cn(LOOK, className)} {...props} />;
}
