import type { Diff, FieldChange, TargetChange } from "@/lib/config-edit/diff";
import { inWords } from "./resolver-tables";

const SIGN = { added: "+", removed: "-", changed: "~" };

/** A change of configuration, level by level. */
export function diffLines(diff: Diff): string[] {
  const { renames = [], levels, sources, watches, event_types } = diff;
  return [
    ...renames.map(
      ({ scope, from, to }) => `~ ${scope}: ${from} is renamed to ${to}, and keeps its secrets, backlog and history`,
    ),
    ...levels.flatMap(({ scope, label, change, fields, targets }) => [
      `${SIGN[change]} ${scope}${scope.startsWith("pair:") ? ` (${label})` : ""}`,
      ...fields.map((field) => `    ${fieldLine(field)}`),
      ...targets.flatMap((target) => [
        `  ${SIGN[target.change]} ${target.name}`,
        ...(target.change === "removed" ? [] : target.fields.map((field) => `      ${fieldLine(field)}`)),
      ]),
    ]),
    ...sources.flatMap((source) => recordLines("source", source)),
    ...watches.flatMap((watch) => recordLines("watch", watch)),
    ...event_types.map((type) => `+ event type ${type}`),
    ...cautionLines(diff),
  ];
}

export function cautionLines({ cautions, warnings }: Diff): string[] {
  return [...cautions.map((caution) => `caution: ${caution}`), ...warnings.map((warning) => `warning: ${warning}`)];
}

export function secretLines(secrets: Record<string, string> = {}): string[] {
  return Object.entries(secrets).map(([name, secret]) => `Signing secret of ${name}, shown this once: ${secret}`);
}

function fieldLine({ field, before, after }: FieldChange): string {
  if (before === null) return `${field}: ${inWords(after)}`;
  const [was, is] = [inWords(before), inWords(after)];
  return was === is ? `${field}: its secret changes` : `${field}: ${was} -> ${is}`;
}

function recordLines(noun: string, { name, change, fields }: TargetChange): string[] {
  return [
    `${SIGN[change]} ${noun} ${name}`,
    ...(change === "removed" ? [] : fields.map((field) => `    ${fieldLine(field)}`)),
  ];
}
