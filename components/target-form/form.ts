import { createContext, use, useState } from "react";
import { flushSync } from "react-dom";
import { ApiError } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { describeSource, inheritedTarget, keysOf, type LevelData } from "@/components/config/level";
import type { FieldError } from "@/lib/base/errors";
import { type Defaults, defaultsSchema, FIELDS, type FieldName, REMOVABLE_FIELDS, setsUrl } from "@/lib/config/fields";
import { type Level, type ResolvedTarget, resolve, setterOf } from "@/lib/config/resolve";
import type { EventChoice } from "@/lib/events/patterns";
import { changedFields, type Draft, rebase, toEntry } from "./draft";

/** What a field is while this level leaves it alone. */
interface Base {
  value: unknown;
  /** Such as "from account work@example.com". Absent for a built-in default. */
  origin?: string;
}

/** For the level's `defaults`. */
export function defaultBase(level: LevelData, field: FieldName): Base {
  const { defaults, default_sources } = level.inherited;
  return { value: defaults[field as keyof Defaults], origin: describeSource(level, default_sources[field]) };
}

/** For a target, which has no name here while it is new. Some defaults depend on the rest of the draft. */
export function targetBases(level: LevelData, name: string | undefined, draft: Draft): (field: FieldName) => Base {
  const above = inheritedTarget(level, name);
  // The form asks hundreds of times at each key, and nearly always about a field that the draft does not set.
  const whole = resolveDraft(level, draft, name);
  return (field) => {
    // What no default reaches is as the server says: only it can read the variable of a URL.
    if (!(field in defaultsSchema.shape)) {
      if (!above) return { value: FIELDS[field].default };
      return { value: Reflect.get(above, field), origin: describeSource(level, above.sources[field]) };
    }
    const { target, said } = field in draft ? resolveDraft(level, { ...draft, [field]: undefined }, name) : whole;
    const isDefault = !setterOf(said, field);
    return { value: Reflect.get(target, field), origin: describeSource(level, target.sources[field], isDefault) };
  };
}

/** What the resolver makes of the target, with the draft in place of this level's entry. */
export function resolveDraft(level: LevelData, draft: Draft, name = ""): ResolvedTarget {
  const steps = level.explanation.targets.find((target) => target.name === name)?.steps ?? [];
  const define = !steps.slice(0, -1).some(({ action }) => action === "defines");
  // The queue's fields count wherever the URL is this level's to give, also while its box is empty.
  const url = define || setsUrl(draft) ? "" : undefined;
  const entry = { url, ...toEntry(draft), name, define };
  const levels = level.explanation.levels.map(({ scope, defaults }, depth) => {
    const said = scope === level.scope ? entry : steps[depth]?.set;
    return { scope, block: { defaults, targets: said ? [said] : [] } };
  });
  return resolve(levels as Level[]).outcomes.get(name) as ResolvedTarget;
}

interface Refusal {
  /** Paths start at the draft. */
  fields: FieldError[];
  /** What is about none of the fields. */
  error?: Error;
}

interface Editing {
  /** The level as it was when the editing began. A save is checked against this one. */
  level: LevelData;
  original: Draft;
  draft: Draft;
  isDirty: boolean;
  set(patch: Draft): void;
  refusal: Refusal | undefined;
  /** The error at this path or below it. */
  errorAt(path: string): string | undefined;
  /** Runs a request. Errors whose path starts with `prefix` show at the draft's fields, and the first gets the focus. */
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
      flushSync(() => setRefusal({ fields, error: isPlaced ? undefined : (error as Error) }));
      document.querySelector<HTMLElement>("form [aria-invalid=true], form [data-fault]")?.focus();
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

export interface Form extends Editing {
  baseOf(field: FieldName): Base;
  /** Whether a higher level defines the target. */
  inherited?: boolean;
  /** Set in the form of a target, as opposed to that of a level's defaults. */
  isTarget?: true;
  /** Absent for a target that is being added. */
  name?: string;
  /** The field that the form was opened to override. */
  opensAt?: FieldName;
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  const form = use(FormContext);
  if (!form) throw new Error("This field is outside a form.");
  return form;
}

export function isSetHere({ draft }: Form, field: FieldName): boolean {
  return keysOf(field).some((key) => draft[key] !== undefined);
}

/** Whether the field has to be overridden before it can be edited. */
export function isInherited(form: Form, field: FieldName): boolean {
  return form.inherited || form.baseOf(field).origin !== undefined;
}

/** Whether the target shares the URL of a higher level, and with it the queue and the queue's fields. */
export function followsUrlAbove({ inherited, draft }: Form): boolean {
  return Boolean(inherited) && !setsUrl(draft);
}

/** Whether there is an inherited value that this level may do without. */
export function canRemove(form: Form, field: FieldName): boolean {
  if (!form.isTarget) return false;
  return REMOVABLE_FIELDS.some((name) => name === field) && form.baseOf(field).value !== undefined;
}

/** The value that would be in force. */
export function inForce(form: Form, field: FieldName): unknown {
  if (form.draft[field] === null) return undefined;
  return toEntry({ [field]: form.draft[field] })[field] ?? form.baseOf(field).value;
}

/** The events that the target would want, or with `changes` to the draft. */
export function eventsInForce({ level, draft, name }: Form, changes?: Draft): EventChoice {
  return resolveDraft(level, { ...draft, ...changes }, name).target;
}

/** What to store for a choice: nothing, where it is the built-in default that the field has anyway. */
export function unlessDefault(form: Form, field: FieldName, value: unknown): unknown {
  return !isInherited(form, field) && value === form.baseOf(field).value ? undefined : value;
}
