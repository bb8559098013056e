import type { Command } from "commander";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { type EventOptions, eventFilterOf, limitOption, listOut, withEventFilters } from "./filters";
import { command } from "./options";

export function addEventCommands(program: Command): void {
  const events = program.command("events").description("list and search the events that came in");
  withEventFilters(command(events, "list", "list events, newest first"))
    .addOption(limitOption())
    .action(list);
}

async function list(options: EventOptions & OutputOptions & { limit: number }): Promise<void> {
  await listOut(await connect(), "GET /api/events", eventFilterOf(options), options, {
    head: ["ID", "TAKEN IN", "EVENT", "LEVEL", "TITLE", "TARGETS"],
    row: ({ event_id, received_at, event, headline, deliveries }) => [
      event_id,
      localTime(received_at),
      event,
      headline?.level,
      headline?.title,
      [...new Set(deliveries.map(({ target_name }) => target_name))].join(", "),
    ],
    whenEmpty: "No event matches.",
  });
}

export function addEventTypeCommands(program: Command): void {
  const eventType = program.command("event-type").description("list, add and remove event types");
  command(eventType, "list", "list the known types").action(listTypes);
  command(eventType, "add <type>", "add a type, so that targets can name it before its first event")
    .option("--description <text>", "when it is sent")
    .action(add);
  command(eventType, "remove <type>", "remove a type that no target names; its events stay").action(remove);
}

async function listTypes(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/event-types");
  const rows = page.items.map(({ type, origin, description }) => [type, origin, description]);
  show(options, page, () => sayTable(["TYPE", "ORIGIN", "DESCRIPTION"], rows));
}

async function add(type: string, { description, ...options }: OutputOptions & { description?: string }): Promise<void> {
  const added = await (await connect()).call("POST /api/event-types", { body: { type, description } });
  show(options, added, () => say(`Targets can name ${type} now.`));
}

async function remove(type: string, options: OutputOptions): Promise<void> {
  await (await connect()).call("DELETE /api/event-types/{type}", { params: { type } });
  show(options, { type }, () => say(`Removed the event type ${type}.`));
}
