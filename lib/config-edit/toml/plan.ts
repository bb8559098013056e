import { isDeepStrictEqual } from "node:util";
import { type Configuration, isConfigured } from "@/lib/config/configuration";
import { withBlocks } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import { isKnownType } from "@/lib/config/known-types";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { editedPair } from "../pairs";
import { parseBlock } from "../parse-block";
import { dotted, type EditFault, MOST_PROBLEMS, pathInBlock, sentenceOf } from "../problems";
import type { Plan } from "../review";
import { planNamedTables } from "../sources/named";
import type { ConfigFile } from "./read";

/** Adds and updates the file's records, and replaces the levels that it has a `webhooks` table for. */
export function planFile(configuration: Configuration, file: ConfigFile): Plan {
  const named = planNamedTables(addRecords(configuration, file), file);
  const withRecords = addEventTypes(named.after, file);
  const blocks: [Scope, Block][] = [];
  const problems: EditFault[] = [];
  const { warnings } = named;
  const generated: [string, string][] = [];
  for (const [scope, { input }] of file.levels) {
    if (problems.length >= MOST_PROBLEMS) break;
    const parsed = parseBlock(withRecords, scope, input, configuration.blocks.get(scope), true);
    blocks.push([scope, parsed.block]);
    warnings.push(...parsed.warnings.map(sentenceOf));
    problems.push(...parsed.problems);
    for (const [name, secret] of parsed.generated) {
      generated.push([scope === "global" ? name : `${scope}|${name}`, secret]);
    }
  }
  return {
    after: withBlocks(withRecords, blocks),
    written: new Set(file.levels.keys()),
    problems,
    errors: [...file.errors, ...named.errors],
    generated,
    warnings: warnings.slice(0, MOST_PROBLEMS),
    locate: (problem) => dotted(file.levels.get(problem.scope)?.path ?? "", pathInBlock(problem)),
  };
}

function addRecords(configuration: Configuration, file: ConfigFile): Configuration {
  const accounts = new Map(configuration.accounts);
  for (const account of file.accounts) {
    const scope = accountScope(account);
    const known = accounts.get(scope);
    if (known && isConfigured(configuration, scope, known)) continue;
    accounts.set(scope, { ...account, seq: 0, discovered: false });
  }

  const pairs = new Map(configuration.pairs);
  for (const { uid, ...fields } of file.pairs) {
    const known = pairs.get(uid);
    const saysTheSame = known && isDeepStrictEqual(known, { ...known, ...fields });
    if (saysTheSame && isConfigured(configuration, pairScope(uid), known)) continue;
    pairs.set(uid, editedPair(uid, known, fields));
  }
  return { ...configuration, accounts, pairs };
}

function addEventTypes(configuration: Configuration, file: ConfigFile): Configuration {
  const eventTypes = new Map(configuration.eventTypes);
  for (const type of file.eventTypes) {
    if (!isKnownType(configuration, type)) eventTypes.set(type, { type, description: "", discovered: false });
  }
  return { ...configuration, eventTypes };
}
