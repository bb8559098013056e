import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { TierhookError } from "@/lib/base/errors";
import { VERSION } from "@/lib/base/version";
import { type Api, connect } from "../api";
import { loadSettings } from "../environment";
import * as answers from "./answers";

const annotations = { readOnlyHint: true, openWorldHint: false };

export async function serveMcp(): Promise<void> {
  const settings = loadSettings();
  const server = new McpServer({ name: "tierhook", version: VERSION });

  /** Connects for each question, because the server may have been restarted since the last. */
  async function answer(allowed: z.ZodObject, ask: (api: Api) => Promise<unknown>): Promise<CallToolResult> {
    try {
      const structuredContent = allowed.parse(await ask(await connect(settings)));
      return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
    } catch (error) {
      // Only the server's refusals are passed on: other failures can name this machine's paths.
      const isRefusal = error instanceof TierhookError && error.code !== "unauthenticated";
      const text = isRefusal ? error.message : "Tierhook cannot be reached. `tierhook doctor` says why.";
      return { isError: true, content: [{ type: "text", text }] };
    }
  }

  function plainTool(name: string, description: string, allowed: z.ZodObject, ask: (api: Api) => Promise<unknown>) {
    server.registerTool(name, { description, outputSchema: allowed, annotations }, () => answer(allowed, ask));
  }

  plainTool(
    "health",
    "Whether anything is broken and since when: the counts of open problems and mutes, workers, emergency stops, and each target's health and counters.",
    answers.healthAnswer,
    answers.health,
  );
  plainTool(
    "failure_summary",
    "Why deliveries fail: dead letters by target and cause, and the targets failing now, each with a next step.",
    answers.failuresAnswer,
    answers.failures,
  );
  plainTool("list_scopes", "The scopes that resolved_targets takes.", answers.scopesAnswer, answers.scopes);
  server.registerTool(
    "resolved_targets",
    {
      description: "Which targets hear of a scope's events, and which are dropped there and why.",
      inputSchema: { scope: z.string().default("global").describe("global, account:<provider>:<email> or pair:<uid>") },
      outputSchema: answers.resolvedAnswer,
      annotations,
    },
    ({ scope }) => answer(answers.resolvedAnswer, (api) => answers.resolved(api, scope)),
  );

  await server.connect(new StdioServerTransport());
}
