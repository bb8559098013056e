import type { Route } from "../route";

export const sendingRoutes: Route[] = [];
