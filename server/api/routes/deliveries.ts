import type { Route } from "../route";

export const deliveriesRoutes: Route[] = [];
