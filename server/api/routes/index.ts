import type { Route } from "../route";
import { accessRoutes } from "./access";
import { blockRoutes } from "./config/blocks";
import { eventTypeRoutes } from "./config/event-types";
import { fileRoutes } from "./config/file";
import { recordRoutes } from "./config/records";
import { viewRoutes } from "./config/views";
import { deliveriesRoutes } from "./deliveries";
import { eventsRoutes } from "./events";
import { previewsRoutes } from "./previews";
import { problemsRoutes } from "./problems";
import { refusalsRoutes } from "./refusals";
import { sendingRoutes } from "./sending";
import { sourcesRoutes } from "./sources";
import { openApiRoute, systemRoutes } from "./system";
import { targetsRoutes } from "./targets";
import { watchesRoutes } from "./watches";

const table = [
  ...sendingRoutes,
  ...eventsRoutes,
  ...problemsRoutes,
  ...refusalsRoutes,
  ...sourcesRoutes,
  ...recordRoutes,
  ...blockRoutes,
  ...viewRoutes,
  ...fileRoutes,
  ...eventTypeRoutes,
  ...watchesRoutes,
  ...previewsRoutes,
  ...targetsRoutes,
  ...deliveriesRoutes,
  ...accessRoutes,
  ...systemRoutes,
  openApiRoute((): Route[] => routes),
];

/** Any one route, with its exact types. */
export type TableRoute = (typeof table)[number];

export const routes: Route[] = table;
