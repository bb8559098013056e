import { z } from "zod";
import { releaseManaged } from "@/lib/config-edit/managed";
import { exportToml } from "@/lib/config-edit/toml/export";
import { importResultSchema, importToml } from "@/lib/config-edit/toml/import";
import { defineRoute } from "../../route";
import { tag, writeOptions, writeQuery } from "./inputs";

const TOML = "application/toml";

export const fileRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/config",
    role: "admin",
    tag,
    summary: "Export the configuration as TOML, without its secrets",
    result: z.string(),
    resultType: TOML,
    async handle({ ctx, responseHeaders }) {
      const { text, etag } = await exportToml(ctx);
      responseHeaders.set("etag", etag);
      return text;
    },
  }),
  defineRoute({
    method: "PUT",
    path: "/api/config",
    role: "admin",
    tag,
    summary: "Import TOML, replacing the levels that have a webhooks table in it",
    query: writeQuery,
    body: z.string(),
    bodyType: TOML,
    takesIfMatch: true,
    result: importResultSchema,
    handle: ({ ctx, actor, query, body, headers }) => importToml(ctx, actor, body, writeOptions(query, headers)),
  }),
  defineRoute({
    method: "POST",
    path: "/api/config/release",
    role: "admin",
    tag,
    summary: "Release the levels that TIERHOOK_CONFIG_FILE manages; they keep their blocks",
    description: "A process that still has the setting takes them again when it next reads its file.",
    result: z.object({ released: z.array(z.string()) }),
    handle: ({ ctx, actor }) => releaseManaged(ctx, actor),
  }),
];
