import { stringify } from "smol-toml";
import type { Context } from "@/lib/base/context";
import { type Configuration, isConfigured, isOfSource } from "@/lib/config/configuration";
import { EVENT_LISTS } from "@/lib/config/fields";
import { maskBlockAt } from "@/lib/config/mask";
import { covers, EVERYTHING } from "@/lib/events/patterns";
import { pairScope, type Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { etagOf, type Tagged } from "../change";
import { type NamedKind, namedIn } from "../named";
import { SOURCES } from "../sources";
import { WATCHES } from "../watches";

const HEADING = `# Tierhook's configuration. Secrets are left out: a mark such as "token_set = true", or stars in a URL,
# keeps the stored one. Header values, templates and the rest of each URL are in it, so keep this file private.
`;

/** What people have configured, in the form that an import reads. Records that only events have named are not in it. */
export async function exportToml(ctx: Context): Promise<Tagged<string>> {
  const configuration = await currentConfiguration(ctx);
  // TOML has no null, and the writer leaves out the masked secrets with the other absent values.
  const webhooks = (scope: Scope): object | undefined =>
    configuration.blocks.has(scope) ? maskBlockAt(configuration, scope, "admin") : undefined;
  const accounts = [...configuration.accounts]
    .filter(([scope, account]) => isConfigured(configuration, scope, account))
    .map(([scope, { provider, email }]) => ({ provider, email, webhooks: webhooks(scope) }));
  const pairs = [...configuration.pairs.values()]
    .filter((pair) => isConfigured(configuration, pairScope(pair.uid), pair))
    .map(({ uid, label, provider, account_id, local_path, remote_folder_id }) => {
      const record = { uid, label: label || undefined, provider, account_id, local_path, remote_folder_id };
      return { ...record, webhooks: webhooks(pairScope(uid)) };
    });
  const tables = (kind: NamedKind): object[] =>
    [...namedIn(configuration, kind)]
      .sort(([one], [other]) => one.localeCompare(other))
      .map(([, one]) => kind.tableOf(one));
  const text = stringify({
    event_types: unlessEmpty(neededTypes(configuration)),
    webhooks: webhooks("global"),
    sources: unlessEmpty(tables(SOURCES)),
    accounts: unlessEmpty(accounts),
    sync: unlessEmpty(pairs) && { pairs },
    watches: unlessEmpty(tables(WATCHES)),
  });
  return { result: `${HEADING}\n${text}`, etag: etagOf(ctx, exportedParts(configuration)) };
}

/** What an export's `ETag` stands for, and an import replaces. */
export function exportedParts({ blocks, sources, watches }: Configuration): unknown {
  return [...blocks, ...sources, ...watches];
}

/** Another installation has to know these before it accepts the targets that name them. */
function neededTypes(configuration: Configuration): string[] {
  const { blocks, eventTypes } = configuration;
  const targets = [...blocks.values()].flatMap((block) => block.targets ?? []);
  const named = targets.flatMap((target) => EVENT_LISTS.flatMap((list) => target[list] ?? []));
  const patterns = [...new Set(named)].filter((pattern) => pattern !== "*" && pattern !== EVERYTHING);
  return [...eventTypes.values()]
    .filter(({ type, discovered }) => !discovered || !isOfSource(configuration, type))
    .filter(({ type, discovered }) => !discovered || patterns.some((pattern) => covers(pattern, type)))
    .map(({ type }) => type);
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
