"use client";

import { useState } from "react";
import { ApiError } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import type { LevelData } from "@/components/config/use-level";
import type { FieldError } from "@/lib/base/errors";
import { changedFields, type Draft, rebase } from "./draft";

interface Refusal {
  /** Tells one refusal from the next. */
  id: symbol;
  /** Paths start at the draft. */
  fields: FieldError[];
  /** What is about none of the fields. */
  error?: Error;
}

export interface Editing {
  /** The level as it was when the editing began. A save is checked against this one. */
  level: LevelData;
  original: Draft;
  draft: Draft;
  isDirty: boolean;
  set(patch: Draft): void;
  refusal: Refusal | undefined;
  /** The error at this path or below it. */
  errorAt(path: string): string | undefined;
  /** Runs a request, and places its errors: those whose path starts with `prefix` belong to the draft's fields. */
  attempt(prefix: string, send: () => Promise<unknown>): Promise<void>;
  /** After a conflict: takes in the other save, and keeps what was changed here. */
  catchUp(): void;
}

export function useDraft(live: LevelData, read: (level: LevelData) => Draft, opening?: Draft): Editing {
  const [edit, setEdit] = useState(opening && { level: live, draft: { ...read(live), ...opening } });
  const [refusal, setRefusal] = useState<Refusal>();
  const level = edit?.level ?? live;
  const original = read(level);
  const draft = edit?.draft ?? original;

  function set(patch: Draft): void {
    setEdit((last) => ({ level: last?.level ?? level, draft: { ...(last?.draft ?? draft), ...patch } }));
    const isMended = ({ path }: FieldError) => Object.hasOwn(patch, path.split(".")[0] ?? "");
    setRefusal((last) => last && { ...last, fields: last.fields.filter((error) => !isMended(error)) });
  }

  async function attempt(prefix: string, send: () => Promise<unknown>): Promise<void> {
    setRefusal(undefined);
    try {
      await send();
    } catch (error) {
      const errors: (FieldError & { reason?: string })[] = error instanceof ApiError ? error.errors : [];
      const fields = errors
        .filter(({ path }) => path !== "" && path.startsWith(prefix))
        .map(({ path, message, reason }) => ({ path: path.slice(prefix.length), message: reason ?? message }));
      if (error instanceof ApiError && error.code === "stale") await refreshAll();
      const isPlaced = fields.length > 0 && fields.length === errors.length;
      setRefusal({ id: Symbol(), fields, error: isPlaced ? undefined : (error as Error) });
    }
  }

  function catchUp(): void {
    setEdit({ level: live, draft: rebase(original, draft, read(live)) });
    setRefusal(undefined);
  }

  const errorAt = (path: string) => refusal?.fields.find((error) => `${error.path}.`.startsWith(`${path}.`))?.message;
  const isDirty = changedFields(original, draft).length > 0;
  return { level, original, draft, isDirty, set, refusal, errorAt, attempt, catchUp };
}
