// Many rows reach a statement cheapest as a text for each column. Arrays need escaping, and JSON a parse for each row.

/** JSON text, numbers, ids and codes cannot hold it. */
export const SEPARATOR = "\x1e";

export type Cell = string | number | null | undefined;

/** One column of the rows, or null if none has a value: `unnest` fills a missing column with nulls. */
export function column<Row>(rows: Row[], cellOf: (row: Row) => Cell): string | null {
  const text = rows.map(cellOf).join(SEPARATOR);
  return text.length < rows.length ? null : text;
}

/** SQL for the array in a parameter that `column` made. An empty cell is null. */
export function cells(parameter: number, type = "text"): string {
  return `string_to_array($${parameter}, chr(30), '')::${type}[]`;
}
