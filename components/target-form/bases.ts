import { describeSource, inheritedTarget, type LevelData } from "@/components/config/level";
import { type Defaults, defaultsSchema, FIELDS, type FieldName, setsUrl } from "@/lib/config/fields";
import { type Level, type ResolvedTarget, resolve, setterOf } from "@/lib/config/resolve";
import { type Draft, toEntry } from "./draft";

/** What a field is while this level leaves it alone. */
export interface Base {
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
