const NUMBER = new Intl.NumberFormat("en");

export function formatCount(count: number): string {
  return NUMBER.format(count);
}

/** "1 target", "1,204 targets". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function countDeliveries(count: number): string {
  return plural(count, "delivery", "deliveries");
}
