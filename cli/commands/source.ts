import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { z } from "zod";
import type { Scope } from "@/lib/events/scope";
import type { sourceDetailSchema } from "@/lib/health/sources";
import type { KindName } from "@/lib/sources";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command, scopeOption } from "./options";

type Source = z.output<typeof sourceDetailSchema>;

interface Settings extends OutputOptions {
  name?: string;
  kind?: KindName;
  scope?: Scope;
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
    leaf
      .option("--kind <kind>", "what sends to it; `source kinds` lists them")
      .addOption(scopeOption("put its events under this account or pair"))
      .option("--secret-stdin", "read the secret that the sender signs with from stdin")
      .addOption(new Option("--secret-env <variable>", "the server's variable that holds it").conflicts("secretStdin"))
      .option("--disable", "refuse its requests");
  command(source, "list", "list the sources, with what each has sent").action(list);
  command(source, "kinds", "list the kinds of sender").action(kinds);
  withSettings(command(source, "add <name>", "make a source, generic unless told, and print its address")).action(add);
  command(source, "show <name>", "show a source, its newest message, and what to paste into its sender").action(
    showOne,
  );
  withSettings(command(source, "edit <name>", "change a source"))
    .option("--name <name>", "rename it, and with it its events' types")
    .addOption(new Option("--no-secret", "check no secret any more").conflicts(["secretStdin", "secretEnv"]))
    .addOption(new Option("--enable", "take its requests again").conflicts("disable"))
    .action(edit);
  command(source, "rotate <name>", "print a new address; the old one works for 24 hours more")
    .option("--at-once", "end the old address now")
    .action(rotate);
  command(source, "remove <name>", "delete a source and the watches on it alone; its events stay").action(remove);
}

async function list(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/sources");
  const rows = page.items.map(({ name, kind, enabled, last_heard_at, counts, targets }) => [
    name,
    enabled ? kind : `${kind} (off)`,
    localTime(last_heard_at),
    counts.accepted,
    counts.refused,
    targets.join(", ") || "nobody",
  ]);
  show(options, page, () =>
    sayTable(["NAME", "KIND", "LAST HEARD", "EVENTS", "REFUSED", "GOES TO"], rows, "No sources yet."),
  );
}

async function kinds(options: OutputOptions): Promise<void> {
  const page = await (await connect()).call("GET /api/source-kinds");
  const rows = page.items.map(({ kind, label, secret }) => [kind, label, secret?.replaceAll("`", "")]);
  show(options, page, () => sayTable(["KIND", "FOR", "A SECRET CHECKS"], rows));
}

async function add(name: string, settings: Settings): Promise<void> {
  const api = await connect();
  const body = { ...(await fieldsOf(settings)), name, kind: settings.kind ?? "generic" };
  const made = await api.call("POST /api/sources", { body });
  show(settings, made, () => {
    // Stdout holds the address alone, for URL=$(tierhook source add …).
    console.error(
      `Add ${name}.* to a target's events to hear of it. \`tierhook source show ${name}\` says what to paste where.`,
    );
    say(api.url + made.path);
  });
}

async function showOne(id: string, options: OutputOptions): Promise<void> {
  const api = await connect();
  const source = await api.call("GET /api/sources/{id}", { params: { id } });
  const setup = (await api.call("GET /api/source-kinds")).items.find(({ kind }) => kind === source.kind)?.setup ?? [];
  const address = source.path ? api.url + source.path : "<its address, which only admins see>";
  const steps = setup.flatMap(({ sender, steps }) => [
    "",
    `${sender}:`,
    ...steps.flatMap(({ text, paste }) => [`  ${text}`, ...indented(paste?.replaceAll("{address}", address))]),
  ]);
  show(options, source, () => say(...stateLines(source, address), ...steps));
}

function stateLines(source: Source, address: string): string[] {
  const { counts, last_event: event } = source;
  return [
    `${source.name} (${source.kind}, ${source.scope}${source.enabled ? "" : ", switched off"})`,
    `Address: ${address}`,
    `Secret: ${source.secret_env ? `in ${source.secret_env}` : source.secret_set ? "set" : "none"}`,
    `Goes to: ${source.targets.join(", ") || `nobody. Add ${source.name}.* to a target's events.`}`,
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
  show(settings, source, () => say(`Saved the source ${source.name}.`));
}

async function fieldsOf({ name, kind, scope, secretStdin, secretEnv, secret, enable, disable }: Settings) {
  const secrets = secret === false ? { secret: null, secret_env: null } : { secret_env: secretEnv };
  const given = secretStdin && { secret: (await text(process.stdin)).replace(/\r?\n$/, "") };
  return { name, kind, scope, enabled: disable ? false : enable, ...secrets, ...given };
}

async function rotate(id: string, { atOnce, ...options }: OutputOptions & { atOnce?: boolean }): Promise<void> {
  const api = await connect();
  const source = await api.call("POST /api/sources/{id}/rotate", { params: { id }, query: { at_once: atOnce } });
  show(options, source, () => {
    console.error(
      atOnce ? "The old address has ended." : `The old address works until ${localTime(source.old_path_until)}.`,
    );
    say(api.url + source.path);
  });
}

async function remove(id: string, options: OutputOptions): Promise<void> {
  await (await connect()).call("DELETE /api/sources/{id}", { params: { id } });
  show(options, { id }, () => say(`Removed the source ${id}.`));
}
