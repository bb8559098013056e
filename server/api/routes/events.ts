import type { Route } from "../route";

export const eventsRoutes: Route[] = [];
