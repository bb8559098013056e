import { originOf } from "@/lib/base/url";
import { FIELD_LIST, FIELDS } from "@/lib/config/fields";
import type { Hold } from "@/lib/config/holds";
import type { EffectiveView, ScopeExplanation } from "@/lib/config/views";
import { EVERYTHING } from "@/lib/events/patterns";
import { say, sayTable } from "./output";

/** What fires in each scope; with `byLevel`, what each level did to each target on the way. */
export function sayScopes(explanations: ScopeExplanation[], byLevel: boolean): void {
  for (const [index, explanation] of explanations.entries()) {
    const { scope, levels, holds, warnings } = explanation;
    const label = levels.at(-1)?.label ?? scope;
    say(...(index > 0 ? [""] : []), scope === "global" ? scope : `${label} (${scope})`);
    (byLevel ? sayLevels : sayFiring)(explanation);
    for (const { name, state, reason } of holds) say(`${name} is ${state}: ${reason}`);
    for (const warning of warnings) say(`warning: ${warning}`);
  }
}

function sayFiring({ targets }: ScopeExplanation): void {
  const rows = targets.map(({ name, dropped, effective }) => {
    if (dropped) return [name, "", "", `none: ${dropped}`];
    const to = originOf(effective.url) || `$${effective.url_env}`;
    return [name, to + tlsNote(effective), effective.auth?.mode, eventsOf(effective)];
  });
  sayTable(["TARGET", "TO", "AUTH", "EVENTS"], rows, "No targets.");
}

function sayLevels({ levels, targets, holds }: ScopeExplanation): void {
  sayTable(
    ["TARGET", ...levels.map(({ scope }) => scope.replace(/:.*/s, "").toUpperCase()), "RESULT"],
    targets.flatMap(({ name, dropped, steps, effective }) => {
      const verb = holds.find((hold) => hold.name === name)?.state.concat("; for") ?? "gets";
      const columns = [
        [name],
        ...steps.map(({ action, summary }) => (action === "absent" ? ["-"] : shortLines(summary))),
        dropped ? [`dropped: ${dropped}`] : shortLines(`${verb} ${eventsOf(effective)}${tlsNote(effective)}`),
      ];
      const height = Math.max(...columns.map((lines) => lines.length));
      return Array.from({ length: height }, (_, line) => columns.map((lines) => lines[line]));
    }),
    "No targets.",
  );
}

/** Keeps a table of three levels within a terminal's width. */
function shortLines(text: string): string[] {
  return text.split("; ").flatMap((deed) => deed.match(/\S.{0,27}(?= |$)|\S+/gs) ?? []);
}

/** One target in one scope: each field, and the level that decided it. */
export function sayTarget({ name, dropped, effective }: ScopeExplanation["targets"][number], hold?: Hold): void {
  const standing = hold ? `is ${hold.state} (${hold.reason})` : "fires";
  say(
    dropped ? `${name} does not fire here: ${dropped}` : `${name} ${standing}, in the queue ${effective.target_key}`,
    "",
  );
  const values: Record<string, unknown> = { ...effective, events: eventsOf(effective) };
  const rows = FIELD_LIST.filter(
    ({ name, kind }) => kind !== "own" && (values[name] !== undefined || effective.sources[name] !== "default"),
  ).map(({ name }) => [name, effective.sources[name], inWords(values[name])]);
  sayTable(["FIELD", "FROM", "VALUE"], rows);
}

/** What an edit has come to, defaults included. */
export function whatItGets({ dropped, effective }: ScopeExplanation["targets"][number]): string {
  if (dropped) return `It does not fire: ${dropped}.`;
  const { min_level = "quiet", when } = effective;
  const level = min_level === "quiet" ? "" : ` (${FIELDS.min_level.choices?.[min_level]?.toLowerCase()})`;
  const events = eventsOf(effective);
  return `It gets ${events === EVERYTHING ? "events from everywhere" : events}${level}${when ? ` if ${when}` : ""}.`;
}

/** A field's value on one line. A stored secret reads `token=(set)`. */
export function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (typeof value !== "object" || value === null) return String(value ?? "(unset)");
  const members = Object.entries(value).filter(([, member]) => member !== null);
  return members
    .map(([key, member]) =>
      key.endsWith("_set") && member ? `${key.slice(0, -4)}=(set)` : `${key}=${inWords(member)}`,
    )
    .join(" ");
}

function eventsOf({ events, events_excluded }: EffectiveView): string {
  return events.join(", ") + (events_excluded.length > 0 ? ` except ${events_excluded.join(", ")}` : "");
}

function tlsNote({ verify_tls }: EffectiveView): string {
  return verify_tls ? "" : " (TLS unchecked)";
}
