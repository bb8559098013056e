/** Works `compute` out once for each object, and forgets the result with the object. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}

/** Calls `make` again only when an input differs from the last. */
export function rememberLast<Inputs extends unknown[], Output>(
  make: (...inputs: Inputs) => Output,
): (...inputs: Inputs) => Output {
  let last: { inputs: Inputs; output: Output } | undefined;
  return (...inputs) => {
    if (!last?.inputs.every((input, index) => input === inputs[index])) last = { inputs, output: make(...inputs) };
    return last.output;
  };
}

const CAPACITY = 2000;

/** Remembers what `make` gave for each text. Users can invent any number of texts, so the oldest are forgotten. */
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

/** The value at the key, which `make` supplies the first time. */
export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}
