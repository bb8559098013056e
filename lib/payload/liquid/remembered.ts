const CAPACITY = 2000;

/** Remembers what `make` gave for each text. Drafts in the form pass through too, so the oldest are forgotten. */
export function remembered<Result>(make: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    if (!results.has(text)) {
      if (results.size === CAPACITY) results.delete(results.keys().next().value as string);
      results.set(text, make(text));
    }
    return results.get(text) as Result;
  };
}
