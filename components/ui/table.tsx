import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

interface TableProps {
  label: string;
  /** The `Th`s. */
  head: ReactNode;
  className?: string;
  children: ReactNode;
}

/** A table on a wide screen. On a narrow one the head goes, and each row's cells wrap like a paragraph. */
export function Table({ label, head, className, children }: TableProps): ReactNode {
  return (
    <div className={cn("card relative overflow-x-auto", className)}>
      <table aria-label={label} className="w-full max-md:block">
        <thead className="border-b max-md:hidden">
          <tr>{head}</tr>
        </thead>
        <tbody className="divide-y max-md:block">{children}</tbody>
      </table>
    </div>
  );
}

export function Th({ className, ...props }: ComponentProps<"th">): ReactNode {
  const look = "h-9 whitespace-nowrap px-3 text-left text-xs font-medium text-faint first:pl-4 last:pr-4";
  return <th scope="col" className={cn(look, className)} {...props} />;
}

export function Tr({ className, ...props }: ComponentProps<"tr">): ReactNode {
  const narrow = "max-md:flex max-md:flex-wrap max-md:items-center max-md:gap-x-3 max-md:gap-y-1.5 max-md:p-3";
  return <tr className={cn(narrow, className)} {...props} />;
}

interface TdProps extends ComponentProps<"td"> {
  /** Written before the value on a narrow screen, where there is no head. */
  label?: string;
  /** Takes a line of its own on a narrow screen. */
  wide?: boolean;
}

export function Td({ label, wide, className, ...props }: TdProps): ReactNode {
  return (
    <td
      data-label={label}
      className={cn(
        "max-md:min-w-0 max-md:empty:hidden md:px-3 md:py-2.5 md:last:pr-4 md:first:pl-4",
        label &&
          "max-md:before:mr-1.5 max-md:before:text-xs max-md:before:text-faint max-md:before:content-[attr(data-label)]",
        wide && "max-md:w-full",
        className,
      )}
      {...props}
    />
  );
}
