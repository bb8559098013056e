import { createServer } from "node:http";
import { vi } from "vitest";
import { listen } from "./support";

/** A real authorization server with one client. Its secret needs form-encoding. */
export async function startOAuthServer({ method = "client_secret_basic", ttl = 600 } = {}) {
  const server = createServer();
  const url = `http://127.0.0.1:${await listen(server)}`;
  const client = { client_id: "tier:hook", client_secret: "s3cret + %20 &=:" };
  // It warns of its in-memory store and development keys, which is what a test wants.
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const { default: Provider } = await import("oidc-provider");
  const provider = new Provider(url, {
    clients: [
      {
        ...client,
        grant_types: ["client_credentials"],
        redirect_uris: [],
        response_types: [],
        scope: "hooks audit",
        token_endpoint_auth_method: method,
      },
    ],
    clientAuthMethods: [method],
    scopes: ["hooks", "audit", "other"],
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    ttl: { ClientCredentials: ttl },
  });
  warn.mockRestore();
  server.on("request", provider.callback());
  const grants = [];
  provider.on("grant.success", (ctx) => grants.push(ctx.body.access_token));
  const find = (token) => provider.ClientCredentials.find(token);
  return {
    grants,
    find,
    auth: { mode: "oauth2", token_url: `${url}/token`, ...client },
    /** For a receiver that accepts this server's tokens. */
    guard: async ({ headers }) => ((await find(headers.authorization.slice("Bearer ".length))) ? 200 : 401),
  };
}
