"use client";

import { type ReactNode, useState } from "react";

interface Props<Item> {
  items: Item[];
  few: number;
  more(count: number): string;
  children(item: Item): ReactNode;
}

/** The start of a list that may have a thousand items, and a button for the rest. */
export function FirstFew<Item>({ items, few, more, children }: Props<Item>): ReactNode {
  const [all, setAll] = useState(false);
  return (
    <>
      {(all ? items : items.slice(0, few)).map(children)}
      {!all && items.length > few && (
        <button type="button" className="link px-1 text-muted" onClick={() => setAll(true)}>
          {more(items.length - few)}
        </button>
      )}
    </>
  );
}
