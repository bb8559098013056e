import type { Sql } from "@/lib/base/db/sql";

const numbered = new Map<string, { text: string; names: string[] }>();

/** Runs a statement whose parameters are written `:name`. PostgreSQL itself knows only `$1`, `$2` and so on. */
export function run<Row>(sql: Sql, statement: string, values: Record<string, unknown>): Promise<Row[]> {
  const { text, names } = numbered.get(statement) ?? number(statement);
  return sql<Row>(
    text,
    names.map((name) => {
      if (!(name in values)) throw new Error(`The statement's parameter :${name} has no value.`);
      return values[name];
    }),
  );
}

function number(statement: string): { text: string; names: string[] } {
  const names: string[] = [];
  // Comments, quoted text and `::` casts are matched only to be passed over.
  const text = statement.replace(/--.*|'[^']*'|::|:([a-z_]+)/g, (match, name?: string) => {
    if (!name) return match;
    if (!names.includes(name)) names.push(name);
    return `$${names.indexOf(name) + 1}`;
  });
  numbered.set(statement, { text, names });
  return { text, names };
}

/**
 * SQL for the waiting deliveries in one state. With `=`, Postgres drops `state` from an `order by`, and may then
 * walk a slower index that has the rest of that order. With `between` it has to use the index that includes `state`.
 */
export function inState(state: "pending" | "retrying"): string {
  return `state between '${state}' and '${state}'`;
}
