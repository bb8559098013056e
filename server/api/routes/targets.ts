import type { Route } from "../route";

export const targetsRoutes: Route[] = [];
