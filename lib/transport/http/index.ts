import { abreast } from "@/lib/base/abreast";
import type { Auth, EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { maskUrl } from "@/lib/payload/url-secrets";
import { validParts } from "../dial";
import type { Preview, SendRequest, Session, Transport } from "../transport";
import { prepareAuth } from "./auth";
import { problems } from "./check";
import { createPost } from "./exchange";
import { authHeaderName, methodOf, plainHeaders, urlAuthorization } from "./headers";
import { OAuthTokens } from "./oauth2";
import { outcomeOf } from "./outcome";
import { prepareSignature, signatureHeaderNames } from "./signature";

export const http: Transport = { problems, preview, open };

function open(session: Session): (target: EffectiveTarget) => SendRequest {
  const post = createPost(session);
  const tokens = new OAuthTokens(post);

  return (target) => {
    const { auth, signature } = target;
    const sign = signature && prepareSignature(signature);
    const authenticate = prepareAuth(auth, session.settings.TIERHOOK_DATA_DIR);
    const authHeader = authHeaderName(target);
    const method = methodOf(target);
    const timeoutMs = target.timeout_seconds * 1000;

    return async (request, { id, now, route }) => {
      const began = performance.now();
      const body = Buffer.from(request.body);
      const headers = plainHeaders(target, request, id);
      const fromUrl = urlAuthorization(target, route.destination);
      if (fromUrl) headers.push("Authorization", fromUrl);
      await abreast();
      if (sign) headers.push(...sign(id, now, body));
      await abreast();
      if (authenticate && authHeader) headers.push(authHeader, await authenticate(id, now));
      const outgoing = { route, method: request.method ?? method, headers, body, deadline: began + timeoutMs };
      const answer = await (auth.mode === "oauth2" ? tokens.send(outgoing, auth, timeoutMs, now) : post(outgoing));
      return outcomeOf(answer, target, request.url, now + Math.round(performance.now() - began));
    };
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
  const headers = plainHeaders(target, request, id);
  if (signature) {
    const { header, timestamp_header } = signatureHeaderNames(signature);
    const prefix = signature.scheme === "standard" ? "v1," : `${signature.algorithm ?? "sha256"}=`;
    if (timestamp_header) headers.push(timestamp_header, "<unix seconds>");
    headers.push(header, `${prefix}<signature>`);
  }
  const authHeader = authHeaderName(target);
  if (authHeader) headers.push(authHeader, AUTH_PLACEHOLDERS[auth.mode]);

  const destination = validParts(request.url);
  if (destination && urlAuthorization(target, destination)) headers.push("Authorization", AUTH_PLACEHOLDERS.basic);
  const url = destination ? maskUrl(destination.origin + destination.path, target.format) : "";
  const pairs = headers.flatMap((name, at) => (at % 2 === 0 ? [[name, headers[at + 1]]] : []));
  return { method: methodOf(target), url, headers: Object.fromEntries(pairs) };
}
