import { abreast } from "@/lib/base/abreast";
import { memoize, rememberLast } from "@/lib/base/memoize";
import type { Settings } from "@/lib/base/settings";
import type { Auth, EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { maskUrl } from "@/lib/payload/url-secrets";
import { type Network, partsOf, routeTo, validParts } from "../dial";
import type { Outcome } from "../outcome";
import { prepareTls } from "../tls";
import type { AttemptOptions, Preview, Session, Transport } from "../transport";
import { prepareAuth } from "./auth";
import { problems } from "./check";
import { Connections } from "./connections";
import { post } from "./exchange";
import { authHeaderName, contentTypeOf, listedHeaders, methodOf, urlAuthorization } from "./headers";
import { OAuthTokens } from "./oauth2";
import { outcomeOf, readAnswer, readsAnswers } from "./outcome";
import { waysOut } from "./proxy";
import { prepareSignature, signatureHeaderNames } from "./signature";

export const http: Transport = { problems, preview, open };

type Send = (request: RenderedRequest, options: AttemptOptions) => Promise<Outcome>;

function open(network: Network, settings: Settings): Session {
  const connections = new Connections(network, waysOut(network, settings));
  const tokens = new OAuthTokens(connections);
  const prepared = memoize(prepare);

  /** Keys and certificates are parsed once for a target, not for each request. */
  function prepare(target: EffectiveTarget): Send {
    const { auth, signature } = target;
    const tls = prepareTls(target);
    const sign = signature && prepareSignature(signature);
    const authenticate = prepareAuth(auth, settings.TIERHOOK_DATA_DIR);
    const postWithToken = auth.mode === "oauth2" && tokens.prepare(auth, target.timeout_seconds * 1000);
    const fixed = listedHeaders(target.headers).flat();
    const parse = rememberLast(partsOf);
    // Making a route's key, and finding a connection by a new one, would cost each request a microsecond.
    const routeOf = rememberLast(routeTo);
    const method = methodOf(target);
    const keep = readsAnswers(target);

    return async (request, { id, now, access }) => {
      const began = performance.now();
      // Not the target's URL: a format may have changed it.
      const destination = parse(request.url);
      const body = Buffer.from(request.body);
      const listed = request.headers ? listedHeaders(request.headers).flat() : fixed;
      const headers = ["Content-Type", contentTypeOf(target, request), "Webhook-Id", id, ...listed];
      const fromUrl = urlAuthorization(target, destination);
      if (fromUrl) headers.push("Authorization", fromUrl);
      await abreast();
      if (sign) headers.push(...sign(id, now, body));
      await abreast();
      if (authenticate) headers.push(...(await authenticate(id, now)));
      const route = routeOf(destination, access, tls());
      const outgoing = { route, method, headers, body, deadline: began + target.timeout_seconds * 1000, keep };
      const answer = await (postWithToken ? postWithToken(outgoing, now) : post(connections, outgoing));
      const endedAt = now + Math.round(performance.now() - began);
      return outcomeOf(answer, target, endedAt, answer.kept && readAnswer(target, request.url, answer, endedAt));
    };
  }

  return {
    send: (target, request, options) => prepared(target)(request, options),
    closeIdle: (origin) => connections.closeIdle(origin),
    close: () => connections.close(),
  };
}

const AUTH_PLACEHOLDERS: Record<Auth["mode"], string> = {
  none: "",
  basic: "Basic <credentials>",
  bearer: "Bearer <token>",
  custom: "<secret>",
  jwt: "Bearer <jwt>",
  oauth2: "Bearer <access token>",
};

function preview(target: EffectiveTarget, request: RenderedRequest, id: string): Preview {
  const { auth, signature } = target;
  const headers = [
    ["Content-Type", contentTypeOf(target, request)],
    ["Webhook-Id", id],
    ...listedHeaders(request.headers ?? target.headers),
  ];
  if (signature) {
    const { header, timestamp_header } = signatureHeaderNames(signature);
    const prefix = signature.scheme === "standard" ? "v1," : `${signature.algorithm ?? "sha256"}=`;
    if (timestamp_header) headers.push([timestamp_header, "<unix seconds>"]);
    headers.push([header, `${prefix}<signature>`]);
  }
  const authHeader = authHeaderName(target);
  if (authHeader) headers.push([authHeader, AUTH_PLACEHOLDERS[auth.mode]]);

  const destination = validParts(request.url);
  if (destination && urlAuthorization(target, destination)) headers.push(["Authorization", AUTH_PLACEHOLDERS.basic]);
  const url = destination ? maskUrl(destination.origin + destination.path, target.format) : "";
  return { method: methodOf(target), url, headers: Object.fromEntries(headers) };
}
