import { plural } from "@/lib/base/counts";
import { notFound, TierhookError } from "@/lib/base/errors";
import type { TargetView } from "@/lib/config/fields";
import type { ScopeExplanation } from "@/lib/config/views";
import { pairScope, type Scope } from "@/lib/events/scope";
import { DEFAULT_FORMAT, FORMAT_NAMES } from "@/lib/payload/formats";
import { blockRead, blockWrite } from "@/server/api/client/blocks";
import type { ItemOf } from "@/server/api/client/pages";
import { api } from "../api";
import { diffLines, secretLines, writeWithCare } from "../changes";
import { EXIT } from "../failure";
import { say, sayAside, sayTable, show, showText } from "../output";
import { sayScopes, sayTarget, whatItGets } from "../resolver-tables";
import { edited } from "../target-edits";
import { command, dependantsOption, group, type OptionsOf, repeated, scopeOption } from "./command";
import { laneId } from "./filters";

function targetCommand(verb: "show" | "add" | "update" | "remove" | "test", description: string) {
  return command(`${verb} <name>`, description).addOption(scopeOption().default("global"));
}

function writeCommand(verb: "add" | "update" | "remove", description: string) {
  return targetCommand(verb, description)
    .option("--dry-run", "only show what would change")
    .addOption(dependantsOption);
}

function editCommand(verb: "add" | "update", description: string) {
  return writeCommand(verb, description)
    .option("--url <url>", "where to send: http(s), smtp(s) or mqtt(s)")
    .option("--format <format>", `${FORMAT_NAMES.join(", ")}; ${DEFAULT_FORMAT} unless given`)
    .option(
      "--events <events>",
      "names or patterns, with commas: sync.*,deletion.blocked. Without any, a person hears whatever goes wrong",
      repeated,
    )
    .option("--new-events", "take event names that have not come yet")
    .option("--header <name:value>", "a request header; may be repeated", repeated)
    .option("--set <field=value>", "any field, such as max_attempts=5 or auth.mode=bearer; may be repeated", repeated);
}

export const webhook = group("webhook", "see, change and test targets", [
  command("list", "show what fires: in one scope, or else at global and for each pair")
    .addOption(scopeOption())
    .option("--explain", "show what each level does to each target")
    .action(async (options) => {
      const items: ScopeExplanation[] = [];
      for (const scope of options.scope ? [options.scope] : await globalAndPairs()) items.push(await explain(scope));
      show(options, { items }, () => sayScopes(items, Boolean(options.explain)));
    }),

  command("coverage", "show every pair against every target, and where nobody hears of a blocked deletion")
    .option("--event <type>", "the type to show the targets for; deletion.blocked unless given")
    .option("--search <text>", "only pairs with this in their label, uid or account")
    .action(async (options) => {
      const { items } = await api.list("GET /api/webhooks/coverage", { event: options.event, q: options.search });
      show(options, { items }, () => sayCoverage(items));
    }),

  targetCommand("show", "show a target's fields in a scope, and where each comes from").action(
    async (name, options) => {
      const { targets, holds } = await explain(options.scope);
      const [target, hold] = [targets.find((one) => one.name === name), holds.find((one) => one.name === name)];
      if (!target) throw notFound(`target "${name}" at ${options.scope}`);
      show(options, { ...target, hold }, () => sayTarget(target, hold));
    },
  ),

  editCommand("add", "define a new target").action(async (name, options) => {
    const { scope } = options;
    await changeTargets(name, options, `Added ${name} at ${scope}.`, (targets, exists) => {
      if (exists) {
        throw new TierhookError("already_exists", `${scope} already has "${name}". Use \`tierhook webhook update\`.`);
      }
      return [...targets, edited(scope === "global" ? { name } : { name, define: true }, options)];
    });
  }),

  editCommand("update", "change a target, or override an inherited one")
    .option("--unset <field>", "inherit this field again; may be repeated", repeated)
    .action(async (name, options, self) => {
      const { scope, url, format, events, header, set, unset } = options;
      if ((url ?? format ?? events ?? header ?? set ?? unset) === undefined) self.error("error: say what to change");
      await changeTargets(name, options, `Updated ${name} at ${scope}.`, (targets, exists) => {
        if (!exists) throw notFound(`target "${name}" at ${scope}`);
        const withEntry = targets.some((target) => target.name === name) ? targets : [...targets, { name }];
        return withEntry.map((target) => (target.name === name ? edited(target, options) : target));
      });
    }),

  writeCommand("remove", "remove what a scope says about a target").action(async (name, options) => {
    const { scope } = options;
    await changeTargets(name, options, `Removed ${name} from ${scope}.`, (targets, exists) => {
      if (targets.some((target) => target.name === name)) return targets.filter((target) => target.name !== name);
      if (!exists) throw notFound(`target "${name}" at ${scope}`);
      const advice = "Update it with --set enabled=false instead.";
      throw new TierhookError("conflict", `${scope} only inherits "${name}". ${advice}`);
    });
  }),

  command("rename <name> <new-name>", "rename a target at every level; its backlog and history stay").action(
    async (target, name, options) => {
      const params = { id: await laneId(target) };
      const lane = await api.call("POST /api/targets/{id}/rename", { params, body: { name } });
      showText(options, lane, `Renamed ${target} to ${lane.name}.`);
    },
  ),

  targetCommand("test", "have a worker send webhook.test once").action(async (name, options) => {
    const result = await api.call("POST /api/webhooks/test", { body: { scope: options.scope, name } });
    const { ok, status, latency_ms, doubt, explanation } = result;
    show(options, result, () => {
      const answer = status ? `answered ${status}` : "took it";
      if (ok) say(`${name} ${answer} in ${Math.round(latency_ms)} ms. ${doubt ?? ""}`.trim());
      else sayAside(`error: ${explanation?.cause} ${explanation?.next_step}`);
    });
    if (!ok) process.exitCode = EXIT.failed;
  }),
]);

function explain(scope: Scope): Promise<ScopeExplanation> {
  return api.call("GET /api/webhooks/explain", { query: { scope } });
}

async function globalAndPairs(): Promise<Scope[]> {
  const { pairs } = await api.call("GET /api/scopes");
  return ["global", ...pairs.map(({ uid }) => pairScope(uid))];
}

/**
 * Reads the scope's block and writes it back, unless someone else has changed it meanwhile. `change` is told whether
 * the scope has the target, of its own or by inheritance.
 */
async function changeTargets(
  name: string,
  options: OptionsOf<typeof editCommand>,
  done: string,
  change: (targets: TargetView[], exists: boolean) => TargetView[],
): Promise<void> {
  const find = async () => (await explain(options.scope)).targets.find((target) => target.name === name);
  const { data: block, headers } = await api.send(blockRead(options.scope));
  const body = { ...block, targets: change(block.targets ?? [], Boolean(await find())) };
  const result = await writeWithCare(options, async (usual) => {
    const query = { ...usual, new_events: options.newEvents };
    return (await api.send(blockWrite(options.scope, { query, body, ifMatch: headers.etag }))).data;
  });
  if ("changed" in result) {
    return showText(options, result, ...diffLines(result), "This was a dry run: nothing was stored.");
  }
  const target = await find();
  showText(options, result, target ? `${done} ${whatItGets(target)}` : done, ...secretLines(result.signing_secrets));
}

function sayCoverage(pairs: ItemOf<"GET /api/webhooks/coverage">[]): void {
  const rows = pairs.flatMap(({ label, told, targets }) => {
    const [first = [], ...others] = targets.map(({ name, state, include_paths, health, overridden_at }) => {
      return [name, state.replace("_", " "), include_paths ? "with" : "without", health, overridden_at];
    });
    return [[label, told === "no" ? "NOBODY" : told, ...first], ...others.map((cells) => ["", "", ...cells])];
  });
  sayTable(["PAIR", "TOLD OF A DELETION", "TARGET", "STATE", "PATHS", "HEALTH", "OVERRIDDEN AT"], rows, "No pairs.");
  const untold = pairs.filter(({ told }) => told === "no").length;
  if (untold > 0) say(`warning: nobody would be told of a blocked deletion in ${plural(untold, "pair")}.`);
}
