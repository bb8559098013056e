export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** Of an even number of values, the mean of the middle two. */
export const median = (values: number[]): number =>
  (quantile(values, 0.5) + quantile(values, 0.5 - 0.25 / values.length)) / 2;

/** Measures each contender once a round, starting each round with the next one, and gives all the results. */
export async function alternate<Name extends string, Result>(
  rounds: number,
  contenders: Record<Name, () => Promise<Result>>,
): Promise<Record<Name, Result[]>> {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Name, Result[]>;
  for (let round = 0; round < rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(round + turn) % names.length] as Name;
      results[name].push(await contenders[name]());
    }
  }
  return results;
}

function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function report(label: string, values: number[], unit: string): void {
  const range = values.length > 1 ? `  (${rounded(Math.min(...values))} to ${rounded(Math.max(...values))})` : "";
  console.log(`  ${label.padEnd(52)}${rounded(median(values)).padStart(9)} ${unit}${range}`);
}

export function reportRatio(label: string, values: number[], against: number[]): void {
  console.log(`  ${label.padEnd(52)}${(median(values) / median(against)).toFixed(2).padStart(9)} ×`);
}
