import type { Route } from "../route";
import { accessRoutes } from "./access";
import { configRoutes } from "./config";
import { deliveriesRoutes } from "./deliveries";
import { eventsRoutes } from "./events";
import { previewsRoutes } from "./previews";
import { refusalsRoutes } from "./refusals";
import { sendingRoutes } from "./sending";
import { openApiRoute, systemRoutes } from "./system";
import { targetsRoutes } from "./targets";

export const routes: Route[] = [
  ...sendingRoutes,
  ...eventsRoutes,
  ...refusalsRoutes,
  ...configRoutes,
  ...previewsRoutes,
  ...targetsRoutes,
  ...deliveriesRoutes,
  ...accessRoutes,
  ...systemRoutes,
  openApiRoute(() => routes),
];
