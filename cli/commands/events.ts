import type { Command } from "commander";
import { connect } from "../api";
import { localTime, type OutputOptions } from "../output";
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
