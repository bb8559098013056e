import type { Route } from "../route";

export const previewsRoutes: Route[] = [];
