import type { Context } from "@/lib/base/context";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Actor, allows } from "@/lib/base/roles";
import { originOf } from "@/lib/base/url";
import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import { routeStored } from "@/lib/config/route-stored";
import { parseDeliveryId, type StoredAttempt } from "@/lib/events/delivery";
import type { StoredEvent } from "@/lib/events/event";
import { accountOf } from "@/lib/events/scope";
import { FORMATS } from "@/lib/payload/formats";
import { pathKeyOf, RenderError, renderRequest } from "@/lib/payload/render";
import { shownUrl } from "@/lib/payload/url-secrets";
import { currentConfiguration } from "@/lib/routing/current";
import { explainFailure } from "@/lib/transport/explain-failure";
import { transportOf } from "@/lib/transport/sender";
import { viewBy } from "../view";
import { type DeliveryRow, ITS_DELIVERIES, readDeliveryRows, toDelivery } from "./rows";
import { type AttemptRecord, attemptSchema, type DeliveryDetail } from "./schemas";

interface EventAndHistory extends StoredEvent, Pick<DeliveryDetail, "held"> {
  schema_version: number;
  history: StoredAttempt[];
}

export async function findDelivery(sql: Sql, id: string): Promise<DeliveryRow> {
  const key = parseDeliveryId(id);
  const [row] = key ? await readDeliveryRows(sql, [key]) : [];
  if (!row) throw notFound("delivery with this id");
  return row;
}

const READ_STORED = `
  select e.event_id, e.type, e.occurred_at, e.correlation_id, e.source, e.scope, e.data, e.title, e.message, e.level,
         e.link, d.schema_version, d.history, case d.state when 'pending' then d.held end as held
  from events e, ${ITS_DELIVERIES} d where e.seq = :event_seq and d.slot = :slot`;

export async function readDelivery(ctx: Context, actor: Actor, id: string): Promise<DeliveryDetail> {
  const configuration = await currentConfiguration(ctx);
  const [row, stored] = await ctx.db.atOneMoment(async (sql) => {
    const row = await findDelivery(sql, id);
    return [row, ...(await withIsoTimes(sql)<EventAndHistory>(READ_STORED, row))] as [DeliveryRow, EventAndHistory];
  });
  return {
    ...toDelivery(row, configuration),
    schema_version: stored.schema_version,
    history: stored.history.map(toAttempt),
    held: stored.held,
    ...requestOf(ctx, actor, configuration, row, stored),
  };
}

/** What a member means when a stored attempt leaves it out. */
const ABSENT = { status: null, category: null, error_code: null, free: false, repeated: 1, note: null, summary: null };

function toAttempt(stored: StoredAttempt): AttemptRecord {
  const attempt = { ...ABSENT, ...stored, at: new Date(stored.at).toISOString() };
  const { category, error_code, status } = attempt;
  return viewBy(attemptSchema, {
    ...attempt,
    explanation: category && explainFailure({ category, error_code, status }),
  });
}

/** Bodies are not kept, so this renders the event as the next attempt would (for a delivered one, the last). */
function requestOf(
  ctx: Context,
  { role }: Actor,
  configuration: Configuration,
  row: DeliveryRow,
  stored: EventAndHistory,
): Pick<DeliveryDetail, "request" | "no_request"> {
  const route = routeStored(configuration, { ...row, subject: { pair: row.pair_uid, account: accountOf(row) } });
  if (!route.target) return { request: null, no_request: `This target no longer gets the event: ${route.reason}.` };
  const { target } = route;
  const last = row.state === "delivered" ? stored.history.at(-1) : undefined;
  const attempt = last?.attempt ?? row.attempts + 1;
  const pairLabel = configuredLabel(configuration, row.pair_uid);
  const options = {
    schemaVersion: stored.schema_version,
    now: last?.at ?? Date.now(),
    pathKey: pathKeyOf(ctx.keyring),
    publicUrl: ctx.settings.TIERHOOK_PUBLIC_URL,
  };
  // A body can hold credentials too: a format may put a part of the URL in it, and a template whatever was typed.
  const isAdmin = allows(role, "admin");
  const origin = originOf(target.url);
  const shown = { ...target, url: isAdmin ? shownUrl(target) : `${origin}/hidden` };
  const hidesTemplate = !isAdmin && FORMATS[target.format].sends === "template";
  try {
    const rendered = renderRequest([{ event: stored, delivery: row, attempt, pairLabel }], shown, options);
    const { method = null, url, headers } = transportOf(target).preview(target, rendered, row.event_id);
    const request = {
      method,
      origin,
      url: isAdmin ? url : null,
      headers: isAdmin ? headers : withoutValues(headers, target.headers),
      body: allows(role, "operator") && !hidesTemplate ? rendered.body : null,
      note: hidesTemplate ? "Only admins see what a template makes." : (rendered.note ?? null),
    };
    return { request, no_request: null };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    // Its message may quote the event or the template.
    const { cause } = explainFailure({ category: "render_failed", error_code: error.code });
    return { request: null, no_request: isAdmin ? `${cause} ${error.message}` : cause };
  }
}

/** Tierhook's own headers tell no secret, unless the target has replaced them. */
function withoutValues(sent: Record<string, string>, listed: object): Record<string, string | null> {
  const replaced = Object.keys(listed).map((name) => name.toLowerCase());
  const isOpen = (name: string): boolean =>
    /^(content-type|webhook-id|user-agent)$/i.test(name) && !replaced.includes(name.toLowerCase());
  return Object.fromEntries(Object.entries(sent).map(([name, value]) => [name, isOpen(name) ? value : null]));
}
