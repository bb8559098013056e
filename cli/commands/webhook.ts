import type { Command } from "commander";
import { notFound, TierhookError } from "@/lib/base/errors";
import type { ScopeExplanation } from "@/lib/config/explain";
import type { TargetView } from "@/lib/config/fields";
import { pairScope, type Scope } from "@/lib/events/scope";
import { DEFAULT_FORMAT, FORMAT_NAMES } from "@/lib/payload/formats";
import { blockRead, blockWrite } from "@/server/api/client/blocks";
import { type Api, connect } from "../api";
import { diffLines, secretLines } from "../diff-lines";
import { EXIT } from "../failure";
import { type OutputOptions, say, show } from "../output";
import { printable } from "../printable";
import { sayScopes, sayTarget, whatItGets } from "../resolver-tables";
import { edited, type TargetEdits } from "../target-edits";
import { writeWithCare } from "../write-with-care";
import { addCoverageCommand } from "./coverage";
import { laneId } from "./filters";
import { command, dependantsOption, repeated, scopeOption, type WriteOptions } from "./options";

type Options = WriteOptions & TargetEdits & { scope: Scope; newEvents?: boolean };

export function addWebhookCommands(program: Command): void {
  const webhook = program.command("webhook").description("see, change and test targets");
  command(webhook, "list", "show what fires: in one scope, or else at global and for each pair")
    .addOption(scopeOption())
    .option("--explain", "show what each level does to each target")
    .action(list);
  addCoverageCommand(webhook);

  const named = (verb: string, description: string): Command =>
    command(webhook, `${verb} <name>`, description).addOption(scopeOption().default("global"));
  const writing = (verb: string, description: string): Command =>
    named(verb, description).option("--dry-run", "only show what would change").addOption(dependantsOption());
  named("show", "show a target's fields in a scope, and where each comes from").action(showOne);
  withEdits(writing("add", "define a new target")).action(add);
  withEdits(writing("update", "change a target, or override an inherited one"))
    .option("--unset <field>", "inherit this field again; may be repeated", repeated)
    .action(update);
  writing("remove", "remove what a scope says about a target").action(remove);
  command(webhook, "rename <name> <new-name>", "rename a target at every level; its backlog and history stay").action(
    rename,
  );
  named("test", "have a worker send webhook.test once").action(test);
}

function withEdits(target: Command): Command {
  return target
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

const explain = (api: Api, scope: Scope): Promise<ScopeExplanation> =>
  api.call("GET /api/webhooks/explain", { query: { scope } });

async function list(options: OutputOptions & { scope?: Scope; explain?: boolean }): Promise<void> {
  const api = await connect();
  const everyScope = async (): Promise<Scope[]> => {
    const { pairs } = await api.call("GET /api/scopes");
    return ["global", ...pairs.map(({ uid }) => pairScope(uid))];
  };
  const items: ScopeExplanation[] = [];
  for (const scope of options.scope ? [options.scope] : await everyScope()) items.push(await explain(api, scope));
  show(options, { items }, () => sayScopes(items, Boolean(options.explain)));
}

async function find(api: Api, name: string, scope: Scope): Promise<ScopeExplanation["targets"][number] | undefined> {
  return (await explain(api, scope)).targets.find((target) => target.name === name);
}

async function showOne(name: string, options: Options): Promise<void> {
  const { targets, holds } = await explain(await connect(), options.scope);
  const [target, hold] = [targets.find((one) => one.name === name), holds.find((one) => one.name === name)];
  if (!target) throw notFound(`target "${name}" at ${options.scope}`);
  show(options, { ...target, hold }, () => sayTarget(target, hold));
}

function add(name: string, options: Options): Promise<void> {
  const { scope } = options;
  return changeTargets(name, options, `Added ${name} at ${scope}.`, async (targets, api) => {
    if (await find(api, name, scope)) {
      throw new TierhookError("already_exists", `${scope} already has "${name}". Use \`tierhook webhook update\`.`);
    }
    return [...targets, edited(scope === "global" ? { name } : { name, define: true }, options)];
  });
}

function update(name: string, options: Options, self: Command): Promise<void> {
  const { scope, url, format, events, header, set, unset } = options;
  if ((url ?? format ?? events ?? header ?? set ?? unset) === undefined) self.error("error: say what to change");
  return changeTargets(name, options, `Updated ${name} at ${scope}.`, async (targets, api) => {
    if (!(await find(api, name, scope))) throw notFound(`target "${name}" at ${scope}`);
    const withEntry = targets.some((target) => target.name === name) ? targets : [...targets, { name }];
    return withEntry.map((target) => (target.name === name ? edited(target, options) : target));
  });
}

function remove(name: string, options: Options): Promise<void> {
  const { scope } = options;
  return changeTargets(name, options, `Removed ${name} from ${scope}.`, async (targets, api) => {
    if (targets.some((target) => target.name === name)) return targets.filter((target) => target.name !== name);
    if (!(await find(api, name, scope))) throw notFound(`target "${name}" at ${scope}`);
    throw new TierhookError(
      "conflict",
      `${scope} only inherits "${name}". Update it with --set enabled=false instead.`,
    );
  });
}

async function rename(target: string, name: string, options: OutputOptions): Promise<void> {
  const api = await connect();
  const params = { id: await laneId(api, target) };
  const lane = await api.call("POST /api/targets/{id}/rename", { params, body: { name } });
  show(options, lane, () => say(`Renamed ${target} to ${lane.name}.`));
}

/** Reads the scope's block and writes it back, unless someone else has changed it meanwhile. */
async function changeTargets(
  name: string,
  options: Options,
  done: string,
  change: (targets: TargetView[], api: Api) => Promise<TargetView[]>,
): Promise<void> {
  const api = await connect();
  const { data: block, headers } = await api.send(blockRead(options.scope));
  const body = { ...block, targets: await change(block.targets ?? [], api) };
  const result = await writeWithCare(options, async (usual) => {
    const query = { ...usual, new_events: options.newEvents };
    return (await api.send(blockWrite(options.scope, { query, body, ifMatch: headers.etag }))).data;
  });
  if ("changed" in result) {
    return show(options, result, () => say(...diffLines(result), "This was a dry run: nothing was stored."));
  }
  const target = await find(api, name, options.scope);
  show(options, result, () =>
    say(target ? `${done} ${whatItGets(target)}` : done, ...secretLines(result.signing_secrets)),
  );
}

async function test(name: string, options: Options): Promise<void> {
  const body = { scope: options.scope, name };
  const result = await (await connect()).call("POST /api/webhooks/test", { body });
  show(options, result, () => {
    if (result.ok)
      say(
        `${name} ${result.status ? `answered ${result.status}` : "took it"} in ${Math.round(result.latency_ms)} ms. ${result.doubt ?? ""}`.trim(),
      );
    else console.error(printable(`error: ${result.explanation?.cause} ${result.explanation?.next_step}`));
  });
  if (!result.ok) process.exitCode = EXIT.failed;
}
