export function between(least: number, most: number): number {
  return least + Math.floor(Math.random() * (most - least + 1));
}

export function oneOf<Item>(items: readonly Item[]): Item {
  return items[between(0, items.length - 1)] as Item;
}
