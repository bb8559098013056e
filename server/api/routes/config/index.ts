import type { Route } from "../../route";
import { blockRoutes } from "./blocks";
import { eventTypeRoutes } from "./event-types";
import { fileRoutes } from "./file";
import { recordRoutes } from "./records";
import { viewRoutes } from "./views";

export const configRoutes: Route[] = [
  ...recordRoutes,
  ...blockRoutes,
  ...viewRoutes,
  ...fileRoutes,
  ...eventTypeRoutes,
];
