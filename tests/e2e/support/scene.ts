import { expect } from "@playwright/test";
import { targetsAt } from "../../support/receiver";

export const DOCUMENTS = {
  pair_id: "documents",
  pair_label: "Documents",
  account: { provider: "gdrive", email: "work@example.com" },
};

/** Saves global targets that post to `/<name>` on the receiver, and returns their ids by name. */
export async function addTargets(install, receiver, fieldsByName) {
  await install.ok("PUT", "/api/webhooks", { targets: targetsAt(receiver, fieldsByName) });
  const { items } = await install.ok("GET", "/api/targets?limit=1000");
  return Object.fromEntries(items.map(({ name, id }) => [name, id]));
}

/** Posts events with the ids `<prefix>-1` and up, and returns those. */
export async function postEvents(install, count, prefix = "event", fields = {}) {
  const events = Array.from({ length: count }, (_, index) => ({
    event: "sync.completed",
    event_id: `${prefix}-${index + 1}`,
    scope: DOCUMENTS,
    ...fields,
  }));
  return (await install.ok("POST", "/api/events", events)).event_ids;
}

/** Waits until this many deliveries are in each of these states. */
export async function expectTotals(install, totals) {
  await expect
    .poll(async () => (await install.ok("GET", "/api/status")).totals, { timeout: 60_000 })
    .toMatchObject(totals);
}

/** Makes the receiver answer `status` on one path, and 200 on the others. */
export function failOn(receiver, path, status) {
  receiver.respond = (request) => (request.path === path ? status : 200);
}

/** Makes the receiver take everything, and forget what it got so far. */
export function mend(receiver) {
  receiver.respond = () => 200;
  receiver.requests.length = 0;
}

export function rowsOf(page, table) {
  return page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}
