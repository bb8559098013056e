import type { Route } from "../route";

export const configRoutes: Route[] = [];
