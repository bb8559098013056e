import { Option } from "commander";
import { SOURCE_LEVELS } from "@/lib/config/sources";
import { scheduleInWords } from "@/lib/events/schedule";
import type { AnswerOf } from "@/server/api/client/calls";
import { filledIn, LEVEL_WORDS, levelOfSource, runsInWords } from "@/server/api/source-words";
import { api } from "../api";
import { confirmCautions } from "../changes";
import { secretFromStdin } from "../environment";
import { localTime, type OutputOptions, say, sayAside, show, showList, showText } from "../output";
import { command, group, listCommand, type OptionsOf, scopeOption } from "./command";
import { scheduleCommand, scheduleOf } from "./watch";

type Source = AnswerOf<"GET /api/sources/{id}">;

function settingsCommand<Usage extends string>(usage: Usage, description: string) {
  return scheduleCommand(usage, description)
    .option("--kind <kind>", "what sends to it; `source kinds` lists them")
    .addOption(scopeOption("put its events under this account or pair"))
    .addOption(new Option("--level <level>", "of a message that states none").choices([...SOURCE_LEVELS, "unset"]))
    .option("--key-env <variable>", "the server's variable that holds the key of its address")
    .option("--secret-stdin", "read the secret that the sender signs with from stdin")
    .addOption(new Option("--secret-env <variable>", "the server's variable that holds it").conflicts("secretStdin"))
    .option("--disable", "refuse its requests");
}

async function settingsOf(options: Omit<OptionsOf<typeof settingsCommand>, "keyEnv">) {
  return {
    // The server judges it.
    kind: options.kind as Source["kind"] | undefined,
    scope: options.scope,
    enabled: options.disable ? false : undefined,
    level: options.level === "unset" ? null : options.level,
    secret: options.secretStdin ? await secretFromStdin() : undefined,
    secret_env: options.secretEnv,
    ...scheduleOf(options),
  };
}

export const source = group("source", "give other programs an address for their webhooks", [
  listCommand("list the sources, with what each has sent", "GET /api/sources", "No sources yet.", (source) => ({
    NAME: source.name,
    KIND: source.enabled ? source.kind : `${source.kind} (off)`,
    JOB: source.watch?.enabled ? source.watch.job?.state : undefined,
    "RUNS TOOK": runsInWords(source.watch?.job?.run_seconds),
    "LAST HEARD": localTime(source.last_heard_at),
    EVENTS: source.counts.accepted,
    REFUSED: source.counts.refused,
    "GOES TO": source.targets.join(", ") || "nobody",
  })),

  command("kinds", "list the kinds of sender").action(async (options) => {
    showList(options, await api.call("GET /api/source-kinds"), "None.", ({ kind, label, secret }) => ({
      KIND: kind,
      FOR: label,
      "A SECRET CHECKS": secret?.replaceAll("`", ""),
    }));
  }),

  settingsCommand("add <name>", "make a source and print its address; with a schedule it is a job").action(
    async (name, options) => {
      const { kind = options.cron || options.every ? "ping" : "generic", ...settings } = await settingsOf(options);
      const made = await api.call("POST /api/sources", { body: { name, kind, key_env: options.keyEnv, ...settings } });
      const hint = `\`tierhook source show ${name}\` says what to paste where.`;
      await showAddress(options, made, ...warningsOf(made), hint);
    },
  ),

  command("show <name>", "show a source, its newest message, and what to paste into its sender").action(
    async (id, options) => {
      const source = await api.call("GET /api/sources/{id}", { params: { id } });
      const kind = (await api.call("GET /api/source-kinds")).items.find((one) => one.kind === source.kind);
      const server = await api.url();
      const fill = (text: string): string => filledIn(text, source, server);
      const steps = (kind?.setup ?? []).flatMap(({ sender, steps }) => [
        "",
        `${sender}:`,
        ...steps.flatMap(({ text, paste }) => [`  ${text}`, ...indented(paste && fill(paste))]),
      ]);
      showText(options, source, ...stateLines(source, fill("{address}"), kind?.free_text), ...steps);
    },
  ),

  settingsCommand("edit <name>", "change a source")
    .option("--name <name>", "rename it, and with it its events' types")
    .option("--no-key-env", "store its present key here")
    .addOption(new Option("--no-secret", "check no secret any more").conflicts(["secretStdin", "secretEnv"]))
    .addOption(new Option("--enable", "take its requests again").conflicts("disable"))
    .action(async (id, { name, keyEnv, secret, enable, ...options }) => {
      const body = {
        name,
        key_env: keyEnv === false ? null : keyEnv,
        ...(await settingsOf(options)),
        ...(!secret && { secret: null, secret_env: null }),
        ...(enable && { enabled: true }),
      };
      const source = await api.call("PATCH /api/sources/{id}", { params: { id }, body });
      showText(options, source, `Saved the source ${source.name}.`, ...warningsOf(source));
    }),

  command("rotate <name>", "print a new address; the old one works for 24 hours more")
    .option("--at-once", "end the old address now")
    .action(async (id, { atOnce, ...options }) => {
      const source = await api.call("POST /api/sources/{id}/rotate", { params: { id }, query: { at_once: atOnce } });
      const fate = atOnce ? "has ended" : `works until ${localTime(source.old_path_until)}`;
      await showAddress(options, source, `The old address ${fate}.`);
    }),

  command("remove <name>", "delete a source, its patterns and the watches on it alone").action(async (id, options) => {
    await confirmCautions(await api.call("GET /api/sources/{id}/deletion", { params: { id } }));
    await api.call("DELETE /api/sources/{id}", { params: { id } });
    showText(options, { id }, `Removed the source ${id}.`);
  }),
]);

/** Stdout holds the address alone, for URL=$(tierhook source add …). */
async function showAddress(options: OutputOptions, source: Source, ...notes: string[]): Promise<void> {
  const server = await api.url();
  show(options, source, () => {
    sayAside(...notes);
    if (source.path) say(filledIn("{address}", source, server));
  });
}

function warningsOf({ warnings, watch }: Source): string[] {
  return [...warnings, ...(watch?.warnings ?? [])];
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
