import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";

const [CLIENT_ID, SECRET] = ["tierhook", "a.secret~of_the-client.32~characters"];

/**
 * An OIDC provider at which someone is signed in already. Its `shape` can be changed while it runs: `discovery` adds to
 * its document, `alg` signs, and `claims` and `userinfo` say who it is. It takes the client's secret in one way only.
 */
export async function listenProvider({ path = "", ...shape }) {
  const keys = { RS256: await generateKeyPair("RS256"), ES256: await generateKeyPair("ES256") };
  const asked = new Map();
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (pathname === "/authorize") {
      const code = randomUUID();
      asked.set(code, searchParams);
      const query = new URLSearchParams({ code, state: searchParams.get("state") });
      return response.writeHead(302, { location: `${searchParams.get("redirect_uri")}?${query}` }).end();
    }
    const answer = (await ANSWERS[pathname]?.(request)) ?? { error: "not_found" };
    response.writeHead(answer.error ? 400 : 200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const issuer = origin + path;

  function sign(claims) {
    const { alg = "RS256", key = keys[alg]?.privateKey ?? Buffer.from(SECRET) } = shape;
    const jwt = new (alg === "none" ? UnsecuredJWT : SignJWT)(claims).setIssuedAt().setExpirationTime("5m");
    return alg === "none" ? jwt.encode() : jwt.setProtectedHeader({ alg }).sign(key);
  }

  const ANSWERS = {
    [`${path.replace(/\/$/, "")}/.well-known/openid-configuration`]: () => ({
      issuer,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      jwks_uri: `${origin}/keys`,
      userinfo_endpoint: `${origin}/userinfo`,
      id_token_signing_alg_values_supported: [shape.alg ?? "RS256"],
      ...shape.discovery,
    }),
    "/keys": async () => ({
      keys: await Promise.all(Object.values(keys).map(({ publicKey }) => exportJWK(publicKey))),
    }),
    "/userinfo": () => shape.userinfo ?? shape.claims,
    async "/token"(request) {
      const form = new URLSearchParams(await text(request));
      const basic = atob(request.headers.authorization?.slice("Basic ".length) ?? "").split(":")[1];
      if ((shape.secretInForm ? form.get("client_secret") : basic) !== SECRET) return { error: "invalid_client" };
      const query = asked.get(form.get("code"));
      const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
      if (challenge !== query?.get("code_challenge")) return { error: "invalid_grant" };
      const id_token = await sign({ iss: issuer, aud: CLIENT_ID, nonce: query.get("nonce"), ...shape.claims });
      return { token_type: "Bearer", access_token: randomUUID(), id_token };
    },
  };

  return {
    shape,
    env: { TIERHOOK_OIDC_ISSUER: issuer, TIERHOOK_OIDC_CLIENT_ID: CLIENT_ID, TIERHOOK_OIDC_CLIENT_SECRET: SECRET },
    close: () => server.close().closeAllConnections(),
  };
}
