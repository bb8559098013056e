import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { z } from "zod";
import { SOURCE_LEVELS } from "@/lib/config/sources";
import { scheduleInWords } from "@/lib/events/schedule";
import type { Scope } from "@/lib/events/scope";
import type { sourceDetailSchema } from "@/lib/health/sources";
import type { KindName } from "@/lib/sources";
import { filledIn, LEVEL_WORDS, levelOfSource, runsInWords } from "@/server/api/source-words";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { confirmCautions } from "../write-with-care";
import { command, scopeOption } from "./options";
import { type ScheduleOptions, scheduleOf, withSchedule } from "./watch";

type Source = z.output<typeof sourceDetailSchema>;

interface Settings extends OutputOptions, ScheduleOptions {
  name?: string;
  kind?: KindName;
  scope?: Scope;
  level?: (typeof SOURCE_LEVELS)[number] | "unset";
  /** False for `--no-key-env`. */
  keyEnv?: string | false;
  secretStdin?: boolean;
  secretEnv?: string;
  /** False for `--no-secret`. */
  secret?: boolean;
  enable?: boolean;
  disable?: boolean;
}

export function addSourceCommands(program: Command): void {
  const source = program.command("source").description("give other programs an address for their webhooks");
  const withSettings = (leaf: Command): Command =>
    withSchedule(leaf)
      .option("--kind <kind>", "what sends to it; `source kinds` lists them")
      .addOption(scopeOption("put its events under this account or pair"))
      .addOption(new Option("--level <level>", "of a message that states none").choices([...SOURCE_LEVELS, "unset"]))
      .option("--key-env <variable>", "the server's variable that holds the key of its address")
      .option("--secret-stdin", "read the secret that the sender signs with from stdin")
      .addOption(new Option("--secret-env <variable>", "the server's variable that holds it").conflicts("secretStdin"))
      .option("--disable", "refuse its requests");
  command(source, "list", "list the sources, with what each has sent").action(list);
  command(source, "kinds", "list the kinds of sender").action(kinds);
  withSettings(
    command(source, "add <name>", "make a source and print its address; with a schedule it is a job"),
  ).action(add);
  command(source, "show <name>", "show a source, its newest message, and what to paste into its sender").action(
    showOne,
  );
  withSettings(command(source, "edit <name>", "change a source"))
    .option("--name <name>", "rename it, and with it its events' types")
    .option("--no-key-env", "store its present key here")
    .addOption(new Option("--no-secret", "check no secret any more").conflicts(["secretStdin", "secretEnv"]))
    .addOption(new Option("--enable", "take its requests again").conflicts("disable"))
    .action(edit);
  command(source, "rotate <name>", "print a new address; the old one works for 24 hours more")
    .option("--at-once", "end the old address now")
    .action(rotate);
  command(source, "remove <name>", "delete a source, its patterns and the watches on it alone").action(remove);
}

async function list(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/sources");
  const rows = page.items.map(({ name, kind, enabled, last_heard_at, counts, targets, watch }) => [
    name,
    enabled ? kind : `${kind} (off)`,
    watch?.enabled ? watch.job?.state : undefined,
    runsInWords(watch?.job?.run_seconds),
    localTime(last_heard_at),
    counts.accepted,
    counts.refused,
    targets.join(", ") || "nobody",
  ]);
  show(options, page, () =>
    sayTable(
      ["NAME", "KIND", "JOB", "RUNS TOOK", "LAST HEARD", "EVENTS", "REFUSED", "GOES TO"],
      rows,
      "No sources yet.",
    ),
  );
}

async function kinds(options: OutputOptions): Promise<void> {
  const page = await (await connect()).call("GET /api/source-kinds");
  const rows = page.items.map(({ kind, label, secret }) => [kind, label, secret?.replaceAll("`", "")]);
  show(options, page, () => sayTable(["KIND", "FOR", "A SECRET CHECKS"], rows));
}

async function add(name: string, settings: Settings): Promise<void> {
  const api = await connect();
  const { kind = settings.cron || settings.every ? "ping" : "generic" } = settings;
  const made = await api.call("POST /api/sources", { body: { ...(await fieldsOf(settings)), name, kind } });
  show(settings, made, () => {
    // Stdout holds the address alone, for URL=$(tierhook source add …).
    for (const line of [...warningsOf(made), `\`tierhook source show ${name}\` says what to paste where.`])
      console.error(line);
    if (made.path) say(filledIn("{address}", made, api.url));
  });
}

function warningsOf({ warnings, watch }: Source): string[] {
  return [...warnings, ...(watch?.warnings ?? [])];
}

async function showOne(id: string, options: OutputOptions): Promise<void> {
  const api = await connect();
  const source = await api.call("GET /api/sources/{id}", { params: { id } });
  const kind = (await api.call("GET /api/source-kinds")).items.find((one) => one.kind === source.kind);
  const fill = (text: string): string => filledIn(text, source, api.url);
  const steps = (kind?.setup ?? []).flatMap(({ sender, steps }) => [
    "",
    `${sender}:`,
    ...steps.flatMap(({ text, paste }) => [`  ${text}`, ...indented(paste && fill(paste))]),
  ]);
  show(options, source, () => say(...stateLines(source, fill("{address}"), kind?.free_text), ...steps));
}

function stateLines(source: Source, address: string, isFreeText = false): string[] {
  const { counts, last_event: event, watch } = source;
  return [
    `${source.name} (${source.kind}, ${source.scope}${source.enabled ? "" : ", switched off"})`,
    ...warningsOf(source),
    `Address: ${address}${source.key_env ? `, from ${source.key_env}` : ""}`,
    ...(isFreeText ? [`A message that states no level: ${LEVEL_WORDS[levelOfSource(source)]}`] : []),
    ...(watch?.job
      ? [
          `Job: ${watch.enabled ? watch.job.state : "not watched"}, expected ${scheduleInWords(watch)}`,
          `Runs took: ${runsInWords(watch.job.run_seconds) ?? "unknown, until it sends /start"}`,
        ]
      : []),
    `Secret: ${source.secret_env ? `in ${source.secret_env}` : source.secret_set ? "set" : "none"}`,
    `Goes to: ${source.targets.join(", ") || "nobody"}`,
    `Last heard: ${localTime(source.last_heard_at)}`,
    `Events: ${counts.accepted}, duplicates: ${counts.duplicates}, refused requests: ${counts.refused}`,
    ...source.refusals.map(
      ({ last_at, address, detail }) => `Refused at ${localTime(last_at)}, from ${address}: ${detail}`,
    ),
    ...(event ? [`Newest: ${event.type}`, ...indented(event.message?.title), ...indented(event.message?.body)] : []),
  ];
}

const indented = (lines?: string): string[] => lines?.split("\n").map((line) => `    ${line}`) ?? [];

async function edit(id: string, settings: Settings): Promise<void> {
  const body = await fieldsOf(settings);
  const source = await (await connect()).call("PATCH /api/sources/{id}", { params: { id }, body });
  show(settings, source, () => say(`Saved the source ${source.name}.`, ...warningsOf(source)));
}

async function fieldsOf(settings: Settings) {
  const { name, kind, scope, level, keyEnv, secretStdin, secretEnv, secret, enable, disable } = settings;
  const secrets = secret === false ? { secret: null, secret_env: null } : { secret_env: secretEnv };
  const given = secretStdin && { secret: (await text(process.stdin)).replace(/\r?\n$/, "") };
  const optional = { level: level === "unset" ? null : level, key_env: keyEnv === false ? null : keyEnv };
  return {
    name,
    kind,
    scope,
    enabled: disable ? false : enable,
    ...optional,
    ...secrets,
    ...given,
    ...scheduleOf(settings),
  };
}

async function rotate(id: string, { atOnce, ...options }: OutputOptions & { atOnce?: boolean }): Promise<void> {
  const api = await connect();
  const source = await api.call("POST /api/sources/{id}/rotate", { params: { id }, query: { at_once: atOnce } });
  show(options, source, () => {
    console.error(
      atOnce ? "The old address has ended." : `The old address works until ${localTime(source.old_path_until)}.`,
    );
    say(filledIn("{address}", source, api.url));
  });
}

async function remove(id: string, options: OutputOptions): Promise<void> {
  const api = await connect();
  await confirmCautions(await api.call("GET /api/sources/{id}/deletion", { params: { id } }));
  await api.call("DELETE /api/sources/{id}", { params: { id } });
  show(options, { id }, () => say(`Removed the source ${id}.`));
}
