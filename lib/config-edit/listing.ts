import { z } from "zod";
import { invalid } from "@/lib/base/errors";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { placeOf } from "@/lib/config/place";
import { blockSwitchOf, resolutionOf } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";

/** What every list says about a scope. */
export const levelShape = {
  scope: z.string(),
  title: z.string().describe("What to call it: an email, or a pair's label, path or uid."),
  has_block: z.boolean(),
  managed: z.boolean().describe("Whether TIERHOOK_CONFIG_FILE owns it."),
  own_targets: z.int().describe("How many targets its own block mentions."),
  firing_targets: z.int(),
  disabled_at: z.string().nullable().describe("The scope whose block switches this one off."),
  warnings: z.array(z.string()).describe("About the account it resolves under."),
};
type LevelSummary = z.output<z.ZodObject<typeof levelShape>>;

export function levelSummary(configuration: Configuration, scope: Scope): LevelSummary {
  const block = configuration.blocks.get(scope);
  const { levels, outcomes } = resolutionOf(configuration, scope);
  const blockSwitch = blockSwitchOf(levels);
  let firing = 0;
  for (const { dropped } of outcomes.values()) if (!dropped) firing += 1;
  return {
    scope,
    title: labelOf(configuration, scope),
    has_block: block !== undefined,
    managed: configuration.managed.has(scope),
    own_targets: block?.targets?.length ?? 0,
    firing_targets: firing,
    disabled_at: blockSwitch?.block.enabled === false ? blockSwitch.scope : null,
    warnings: placeOf(configuration, scope).warnings,
  };
}

/** One page of records that are held oldest first. */
export function pageOfRecords<Held extends { seq: number }, View>(
  records: Iterable<Held>,
  { limit, cursor }: PageQuery,
  view: (record: Held) => View,
): Page<View> {
  if (cursor && !/^\d+$/.test(cursor)) throw invalid([{ path: "cursor", message: "Use a page's next_cursor." }]);
  const rest = [...records].filter(({ seq }) => !cursor || seq < Number(cursor)).reverse();
  const { items, next_cursor } = toPage(rest, limit, ({ seq }) => String(seq));
  return { items: items.map(view), next_cursor };
}
