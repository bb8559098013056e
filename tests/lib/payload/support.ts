import { standaloneTarget } from "@/lib/config/fields";
import { memberTexts } from "@/lib/events/json-text";
import { renderRequest } from "@/lib/payload/render";
import { EXAMPLE_EVENTS } from "@/tests/support/examples";

export const SEEDED = { seed: 20260820, numRuns: 200 };
export const OPTIONS = { schemaVersion: 1, now: Date.parse("2026-08-20T12:35:00Z"), pathKey: Buffer.alloc(32, 7) };

/** The daemon's events, as they are stored. */
export const FIXTURES = EXAMPLE_EVENTS.map((line) => {
  const { event, event_id, occurred_at, source, scope } = JSON.parse(line);
  const data = memberTexts(line).data;
  return stored(event, data, { event_id, occurred_at, source: JSON.stringify(source), scope: JSON.stringify(scope) });
});
export const DELETION = FIXTURES[2];

export function stored(type, data = {}, rest = {}) {
  return {
    event_id: "e-1",
    type,
    occurred_at: "2026-08-20T12:34:56.789Z",
    correlation_id: null,
    source: "{}",
    scope: "{}",
    data: typeof data === "string" ? data : JSON.stringify(data),
    ...rest,
  };
}

export function target(fields = {}) {
  return standaloneTarget({ name: "hook", url: "http://127.0.0.1/topic", events: ["*"], ...fields });
}

export function render(event, fields = {}, options = {}) {
  return renderRequest([{ event, attempt: 1 }], target(fields), { ...OPTIONS, ...options });
}

export const sent = (event, fields?) => JSON.parse(render(event, fields).body);

/** The text of `data` in an envelope without a correlation id. */
export function sentData(event, fields?) {
  const { body } = render(event, fields);
  return body.slice(body.indexOf(',"data":') + 8, -1);
}
