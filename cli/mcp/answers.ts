import { z } from "zod";
import { originOf } from "@/lib/base/url";
import { holdSchema } from "@/lib/config/holds";
import { accountScope, pairScope } from "@/lib/events/scope";
import { laneSchema } from "@/lib/health/lanes/schemas";
import { statusSchema } from "@/lib/health/status/schemas";
import { deadLetterGroupSchema } from "@/lib/history/deliveries/schemas";
import type { Api } from "../api";

/*
 * Each schema here is an allowlist: an answer is parsed with it, and whatever it does not name is dropped.
 * Labels are left out with the rest, because a pair's label is usually a folder's path.
 */

export const scopesAnswer = z.object({ scopes: z.array(z.string()) });

export async function scopes(api: Api): Promise<z.input<typeof scopesAnswer>> {
  const { accounts, pairs } = await api.call("GET /api/scopes");
  return { scopes: ["global", ...accounts.map(accountScope), ...pairs.map(({ uid }) => pairScope(uid))] };
}

export const resolvedAnswer = z.object({
  targets: z.array(
    z.object({
      target_key: z.string(),
      name: z.string(),
      origin: z.string(),
      events: z.array(z.string()),
      events_excluded: z.array(z.string()),
      auth_mode: z.string(),
      has_condition: z.boolean(),
      verify_tls: z.boolean().optional(),
      events_from: z.string().optional().describe("The level that decided the events."),
    }),
  ),
  dropped: z.array(z.object({ name: z.string(), reason: z.string() })),
  // Without the reason, which quotes the condition.
  holds: z.array(holdSchema.omit({ reason: true })).describe("Those of `targets` that may still not get an event now."),
});

export async function resolved(api: Api, scope: string): Promise<z.input<typeof resolvedAnswer>> {
  const { targets, dropped, holds } = await api.call("GET /api/webhooks/resolved", { query: { scope } });
  return {
    dropped,
    holds,
    targets: targets.map((target) => ({
      ...target,
      origin: originOf(target.url),
      auth_mode: target.auth?.mode ?? "none",
      has_condition: Boolean(target.when),
      events_from: target.sources.events,
    })),
  };
}

const lane = laneSchema.pick({
  target_key: true,
  name: true,
  origin: true,
  state: true,
  health: true,
  reason: true,
  backlog: true,
});

export const healthAnswer = statusSchema
  .pick({ version: true, totals: true, backlog_oldest_seconds: true, problems: true, mutes: true })
  .extend({
    workers: z.int(),
    needs_attention: z.array(z.string()).describe("The kinds of trouble that Tierhook itself has."),
    emergency_stops: z.array(z.object({ scope: z.string(), mode: z.string(), started_at: z.string() })),
    targets: z.array(lane),
  });

export async function health(api: Api): Promise<z.input<typeof healthAnswer>> {
  const status = await api.call("GET /api/status");
  const { items } = await api.list("GET /api/targets");
  const needs_attention = [...new Set(status.attention.map(({ kind }) => kind))];
  return { ...status, workers: status.workers.length, needs_attention, targets: items };
}

const group = deadLetterGroupSchema.pick({
  target_key: true,
  target_name: true,
  category: true,
  count: true,
  first_at: true,
  last_at: true,
  last_status: true,
  explanation: true,
});

export const failuresAnswer = z.object({
  dead_letters: z.array(group),
  failing: z.array(lane).describe("The targets that are down or degraded now."),
});

export async function failures(api: Api): Promise<z.input<typeof failuresAnswer>> {
  const dead = await api.call("GET /api/dead-letters");
  const lanes = await api.list("GET /api/targets");
  return { dead_letters: dead.items, failing: lanes.items.filter(({ reason }) => reason) };
}
