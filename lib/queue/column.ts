type Cell = string | number | null | undefined;

/**
 * Many rows reach a statement cheapest as one text for each column, which the SQL function `cells` splits again: arrays
 * need escaping, and JSON a parse for each row. Only for JSON text, numbers, ids and codes, which cannot hold the separator.
 * Null if no row has a value, since `unnest` fills a missing column with nulls.
 */
export function column<Row>(rows: Row[], cellOf: (row: Row) => Cell): string | null {
  const text = rows.map(cellOf).join("\x1e");
  return text.length < rows.length ? null : text;
}
