import { z } from "zod";
import { type CatalogueEntry, catalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { type Conditioned, clausesFor, combine, judgeOf } from "./condition";
import type { Clause } from "./liquid/parse-condition";

export const outlookSchema = z.object({
  event: z.string(),
  passes: z.enum(["always", "sometimes", "never"]).describe("For events of the shape that the catalogue describes."),
  lacks: z.array(z.string()).describe("What the condition reads, and the catalogue does not list for this type."),
});
export type Outlook = z.output<typeof outlookSchema>;

/** Whether events of a type can get past a condition, whatever values their members have, but for those in `scope`. */
export function outlookOf(target: Conditioned, type: string, scope: Record<string, string | undefined> = {}): Outlook {
  const clauses = clausesFor(target, type);
  const entry = catalogueEntry(type);
  const paths = clauses.flatMap(({ readings }) => readings.map(({ path }) => path));
  const lacks = [...new Set(paths)].filter((path) => entry && isLacking(entry, path));
  const given = Object.entries(scope).filter(([member]) => !lacks.includes(`scope.${member}`));
  const settled = ["event", "type", ...lacks, ...given.map(([member]) => `scope.${member}`)];
  const isSettled = ({ readings }: Clause): boolean => readings.every(({ path }) => settled.includes(path));
  const judge = judgeOf(bareEvent(type, JSON.stringify(Object.fromEntries(given))));
  const holdsIf = (open: boolean): boolean => combine(clauses, (clause) => (isSettled(clause) ? judge(clause) : open));
  return { event: type, passes: holdsIf(false) ? "always" : holdsIf(true) ? "sometimes" : "never", lacks };
}

function isLacking({ schema, example_scope }: CatalogueEntry, path: string): boolean {
  const [root, member] = path.split(/[.[\]"']+/);
  const members = root === "data" ? schema.properties : root === "scope" ? example_scope : undefined;
  return Boolean(members && member && !Object.hasOwn(members, member));
}

function bareEvent(type: string, scope: string): StoredEvent {
  return { event_id: "", type, occurred_at: "", correlation_id: null, source: "{}", scope, data: "{}" };
}
