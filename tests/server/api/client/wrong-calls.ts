// Never run: calls.test.ts hands this to tsc, which also fails on an expected error that does not come.
import type { Api } from "@/cli/api";
import { api } from "@/components/api/client";
import { useApi as poll } from "@/components/api/use-api";

declare const cli: Api;
const params = { id: "1" };

(await api("PATCH /api/users/{id}", { params, body: { role: "viewer" } })).email.trim();
(await cli.list("GET /api/targets", { removed: true })).items[0]?.name.trim();
poll("GET /api/deliveries", { query: { limit: 10 }, live: true }).data?.next_cursor?.trim();

// @ts-expect-error: the method
api("PUT /api/users");
// @ts-expect-error: the path
cli.call("GET /api/user");
// @ts-expect-error: a missing path parameter
api("DELETE /api/users/{id}");
// @ts-expect-error: a path parameter's name
poll("GET /api/pairs/{uid}", { params });
// @ts-expect-error: a missing query parameter
api("DELETE /api/accounts", { query: { provider: "box" } });
// @ts-expect-error: a query parameter's name
poll("GET /api/deliveries", { query: { targt: "1" } });
// @ts-expect-error: a query parameter's type
cli.list("GET /api/targets", { removed: "yes" });
// @ts-expect-error: a query where the route takes none
api("GET /api/status", { query: { limit: 1 } });
// @ts-expect-error: a missing body
api("POST /api/tokens");
// @ts-expect-error: a body's member
cli.call("POST /api/tokens", { body: { name: "a", role: "admin", rol: "admin" } });
// @ts-expect-error: a body's value
api("PATCH /api/users/{id}", { params, body: { role: "ingest" } });
// @ts-expect-error: text without its media type
api("PUT /api/config", { body: "" });
// @ts-expect-error: an answer's member
(await api("GET /api/status")).wrokers;
// @ts-expect-error: a listed item's member
(await cli.list("GET /api/users")).items[0]?.name;
// @ts-expect-error: a polled answer's member
poll("GET /api/me").data?.wrong;
// @ts-expect-error: a write that is polled
poll("POST /api/config/release");
// @ts-expect-error: a route that has no pages
cli.list("GET /api/status");
