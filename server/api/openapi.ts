import { STATUS_CODES } from "node:http";
import { z } from "zod";
import {
  createDocument,
  type ZodOpenApiObject,
  type ZodOpenApiOperationObject,
  type ZodOpenApiOverride,
  type ZodOpenApiPathsObject,
} from "zod-openapi";
import { VERSION } from "@/lib/base/version";
import { problemSchema } from "./problem";
import type { Route, TaggedRoute } from "./route";

const IF_MATCH = z.object({
  "If-Match": z.string().optional().describe("The `ETag` that was read. If someone saved since, the answer is 412."),
});

/** OpenAPI 3.1, from the schemas that the routes validate with. */
export function openApiDocument(routes: TaggedRoute[]): Record<string, unknown> {
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  const description: ZodOpenApiObject = {
    openapi: "3.1.0",
    info: {
      title: "Tierhook",
      version: VERSION,
      description:
        "`x-role` on an operation is the least role that may call it. An admin may call them all. " +
        "A block, a target and the configuration are read with an `ETag`: send it as `If-Match` with a write, " +
        "which then gets a 412 if someone else saved in between.",
      license: { name: "MIT", identifier: "MIT" },
    },
    servers: [{ url: "/" }],
    tags: [...new Set(routes.map(({ tag }) => tag))].map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "An API token." } },
      responses: {
        Problem: {
          description: "The request was refused, or failed.",
          content: { "application/problem+json": { schema: problemSchema } },
        },
      },
    },
  };
  return { ...createDocument(description, { override: describeFlag }) };
}

/** A flag arrives as text and is read as a boolean, which is what a client should be told to send. */
const describeFlag: ZodOpenApiOverride = ({ zodSchema, jsonSchema }) => {
  if (zodSchema instanceof z.ZodCodec && zodSchema.out instanceof z.ZodBoolean) jsonSchema.type = "boolean";
};

function operation(route: TaggedRoute): ZodOpenApiOperationObject {
  const { status = 200, body, bodyType = "application/json", resultType = "application/json" } = route;
  return {
    operationId: operationId(route),
    tags: [route.tag],
    summary: route.summary,
    description: route.description,
    "x-role": route.role,
    security: route.role === "open" ? [] : [{ token: [] }],
    requestParams: {
      path: route.params as z.ZodObject,
      ...(route.takesIfMatch && { header: IF_MATCH }),
      ...(route.query && { query: route.query as z.ZodObject }),
    },
    requestBody: body && { required: !body.safeParse(undefined).success, content: { [bodyType]: { schema: body } } },
    responses: {
      [status]: {
        description: STATUS_CODES[status] ?? "",
        content: status === 204 ? undefined : { [resultType]: { schema: route.result } },
      },
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

/** `GET /api/pairs/{uid}/webhooks` is `getPairsByUidWebhooks`. */
function operationId({ method, path }: Route): string {
  const words = path.replace("/api/", "/").replaceAll("{", "by/");
  return method.toLowerCase() + words.replace(/[^a-z]+([a-z]?)/g, (_gap, letter: string) => letter.toUpperCase());
}
