import type { Page } from "@/lib/base/paging";
import type { SearchPage } from "@/lib/history/events/search";
import type { AnswerOf, Prepared, QueryOf, QueryValues, RouteName } from "./calls";

const PAGE_LIMIT = 1000;

/** The routes that answer page by page. */
export type ListName = { [Name in RouteName]: "cursor" extends keyof QueryOf<Name> ? Name : never }[RouteName];
export type ItemOf<Name extends ListName> = AnswerOf<Name>["items"][number];

/** The request for one page. Its type is given by the name alone, so that code can serve any list. */
export function preparePage<Name extends ListName>(
  name: Name,
  query?: QueryOf<Name>,
): Prepared<SearchPage<ItemOf<Name>>> {
  return { method: "GET", path: name.slice("GET ".length), query: query as QueryValues };
}

/** Follows the cursor, to the end or to `most` items. */
export async function readPages<Item>(
  send: (request: Prepared<Page<Item>>) => Promise<{ data: Page<Item> }>,
  first: Prepared<Page<Item>>,
  most = Number.POSITIVE_INFINITY,
  onPage?: (page: SearchPage<Item>) => void,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let cursor: string | null = null;
  do {
    const limit = Math.min(most - items.length, PAGE_LIMIT);
    const page: Page<Item> = (await send({ ...first, query: { ...first.query, cursor, limit } })).data;
    onPage?.(page);
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && items.length < most);
  return { items, next_cursor: cursor };
}
