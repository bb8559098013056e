import { blockRoutes } from "./blocks";
import { eventTypeRoutes } from "./event-types";
import { fileRoutes } from "./file";
import { recordRoutes } from "./records";
import { viewRoutes } from "./views";

export const configRoutes = [...recordRoutes, ...blockRoutes, ...viewRoutes, ...fileRoutes, ...eventTypeRoutes];
