import type { Route } from "../../route";
import { blockRoutes } from "./blocks";
import { recordRoutes } from "./records";
import { viewRoutes } from "./views";

export const configRoutes: Route[] = [...recordRoutes, ...blockRoutes, ...viewRoutes];
