"use client";

import { useQueryState } from "nuqs";

export type Panel = [id: string | null, open: (id: string | null) => void];

/** What a side panel shows, kept in the URL. Opening it adds to the history, so that Back closes it. */
export function usePanel(parameter: string): Panel {
  const [id, setId] = useQueryState(parameter);
  return [id, (next) => void setId(next, { history: id === null ? "push" : "replace" })];
}
