import { useState } from "react";
import useSWR from "swr";
import { type ApiError, api } from "@/components/api/client";
import { useAfterPause } from "@/components/lists/search-box";
import type { AnswerOf, BodyOf, InputOf, RouteName } from "@/server/api/client/calls";

/** Asks a preview route whenever the typing pauses, and keeps the last answer meanwhile. A null body asks nothing. */
export function usePreview<Name extends Extract<RouteName, `POST /api/previews/${string}`>>(
  name: Name,
  body: BodyOf<Name> | null,
): { data?: AnswerOf<Name>; problem?: string } {
  const typed = body ? JSON.stringify({ body }) : "";
  const [settled, setSettled] = useState(typed);
  useAfterPause(typed, setSettled);

  const { data, error } = useSWR<AnswerOf<Name>, ApiError>(
    settled ? [name, settled] : null,
    ([, text]: [string, string]) => api(name, JSON.parse(text) as InputOf<Name>),
    { keepPreviousData: true, shouldRetryOnError: false, revalidateOnFocus: false },
  );
  return typed ? { data, problem: error && (error.errors[0]?.message ?? error.message) } : {};
}
