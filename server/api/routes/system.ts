import type { Route } from "../route";

export const systemRoutes: Route[] = [];
