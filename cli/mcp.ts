// Each tool's schema is an allowlist: its answer is parsed with it, and whatever it does not name is dropped.
// Labels are left out with the rest, because a pair's label is usually a folder's path.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { TierhookError } from "@/lib/base/errors";
import { originOf } from "@/lib/base/url";
import { VERSION } from "@/lib/base/version";
import { holdSchema } from "@/lib/config/holds";
import { accountScope, pairScope } from "@/lib/events/scope";
import { laneSchema } from "@/lib/health/lanes/schemas";
import { statusSchema } from "@/lib/health/status/schemas";
import { deadLetterGroupSchema } from "@/lib/history/deliveries/schemas";
import { api } from "./api";
import { loadSettings } from "./environment";

const server = new McpServer({ name: "tierhook", version: VERSION });

export async function serveMcp(): Promise<void> {
  // A wrong setting ends the command, where its cause can be said.
  loadSettings();
  await server.connect(new StdioServerTransport());
}

interface Tool<Input extends z.ZodRawShape, Allowed extends z.ZodObject> {
  description: string;
  input?: Input;
  allowed: Allowed;
  answer(input: z.output<z.ZodObject<Input>>): Promise<z.input<Allowed>>;
}

function addTool<Input extends z.ZodRawShape, Allowed extends z.ZodObject>(name: string, tool: Tool<Input, Allowed>) {
  const inputSchema: z.ZodRawShape | undefined = tool.input;
  const annotations = { readOnlyHint: true, openWorldHint: false };
  const declared = { description: tool.description, inputSchema, outputSchema: tool.allowed, annotations };
  server.registerTool(name, declared, async (input): Promise<CallToolResult> => {
    try {
      const structuredContent = tool.allowed.parse(await tool.answer(input as z.output<z.ZodObject<Input>>));
      return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
    } catch (error) {
      // Only the server's refusals are passed on: other failures can name this machine's paths.
      const isRefusal = error instanceof TierhookError && error.code !== "unauthenticated";
      const text = isRefusal ? error.message : "Tierhook cannot be reached. `tierhook doctor` says why.";
      return { isError: true, content: [{ type: "text", text }] };
    }
  });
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

addTool("health", {
  description:
    "Whether anything is broken and since when: the counts of open problems and mutes, workers, emergency stops, and each target's health and counters.",
  allowed: statusSchema
    .pick({ version: true, totals: true, backlog_oldest_seconds: true, problems: true, mutes: true })
    .extend({
      workers: z.int(),
      needs_attention: z.array(z.string()).describe("The kinds of trouble that Tierhook itself has."),
      emergency_stops: z.array(z.object({ scope: z.string(), mode: z.string(), started_at: z.string() })),
      targets: z.array(lane),
    }),
  async answer() {
    const status = await api.call("GET /api/status");
    const { items } = await api.list("GET /api/targets");
    const needs_attention = [...new Set(status.attention.map(({ kind }) => kind))];
    return { ...status, workers: status.workers.length, needs_attention, targets: items };
  },
});

addTool("failure_summary", {
  description:
    "Why deliveries fail: dead letters by target and cause, and the targets failing now, each with a next step.",
  allowed: z.object({
    dead_letters: deadLetterGroupSchema
      .pick({
        target_key: true,
        target_name: true,
        category: true,
        count: true,
        first_at: true,
        last_at: true,
        last_status: true,
        explanation: true,
      })
      .array(),
    failing: z.array(lane).describe("The targets that are down or degraded now."),
  }),
  async answer() {
    const dead = await api.call("GET /api/dead-letters");
    const lanes = await api.list("GET /api/targets");
    return { dead_letters: dead.items, failing: lanes.items.filter(({ reason }) => reason) };
  },
});

addTool("list_scopes", {
  description: "The scopes that resolved_targets takes.",
  allowed: z.object({ scopes: z.array(z.string()) }),
  async answer() {
    const { accounts, pairs } = await api.call("GET /api/scopes");
    return { scopes: ["global", ...accounts.map(accountScope), ...pairs.map(({ uid }) => pairScope(uid))] };
  },
});

addTool("resolved_targets", {
  description: "Which targets hear of a scope's events, and which are dropped there and why.",
  input: { scope: z.string().default("global").describe("global, account:<provider>:<email> or pair:<uid>") },
  allowed: z.object({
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
    holds: z
      .array(holdSchema.omit({ reason: true }))
      .describe("Those of `targets` that may still not get an event now."),
  }),
  async answer({ scope }) {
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
  },
});
