import { z } from "zod";
import { memoize } from "@/lib/base/memoize";
import { openApiDocument } from "../openapi";
import { route, type TaggedRoute } from "../route";
import { accessRoutes } from "./access";
import { configRoutes } from "./config";
import { deliveryRoutes } from "./deliveries";
import { emergencyRoutes } from "./emergency";
import { eventRoutes } from "./events";
import { previewRoutes } from "./previews";
import { problemRoutes } from "./problems";
import { sourceRoutes } from "./sources";
import { systemRoutes } from "./system";
import { targetRoutes } from "./targets";
import { watchRoutes } from "./watches";

const describe = memoize(openApiDocument);

const openApiRoute = route("GET /api/openapi.json", {
  role: "viewer",
  summary: "Describe this API in OpenAPI 3.1",
  result: z.looseObject({}),
  handle: async (): Promise<Record<string, unknown>> => describe(routes),
});

/** Under the headings of the API's reference. */
const table = {
  Events: eventRoutes,
  Targets: targetRoutes,
  "Emergency stop": emergencyRoutes,
  System: [...systemRoutes, openApiRoute],
  Problems: problemRoutes,
  Sources: sourceRoutes,
  Configuration: configRoutes,
  Watches: watchRoutes,
  Payloads: previewRoutes,
  Deliveries: deliveryRoutes,
  Access: accessRoutes,
};

/** Any one route, with its exact types. */
export type TableRoute = (typeof table)[keyof typeof table][number];

export const routes: TaggedRoute[] = Object.entries(table).flatMap(([tag, group]) =>
  group.map((route) => ({ ...route, tag })),
);
