"use client";

import { useEffect, useState } from "react";
import useSWR from "swr";
import { type ApiError, api } from "@/components/api/client";

const PAUSE_MS = 250;

/** Asks a preview route whenever the typing pauses, and keeps the last answer meanwhile. A null body asks nothing. */
export function usePreview<Data>(path: string, body: object | null): { data?: Data; problem?: string } {
  const typed = body && JSON.stringify(body);
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(setSettled, PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);

  const { data, error } = useSWR<Data, ApiError>(
    settled && [path, settled],
    ([, text]: [string, string]) => api<Data>("POST", path, JSON.parse(text)),
    { keepPreviousData: true, shouldRetryOnError: false, revalidateOnFocus: false },
  );
  return typed ? { data, problem: error && (error.errors[0]?.message ?? error.message) } : {};
}
