import type { Auth, EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { maskUrl } from "@/lib/payload/url-secrets";
import { validParts } from "../dial";
import type { Preview, Transport } from "../transport";
import { problems } from "./check";
import { authHeaderName, contentTypeOf, listedHeaders, methodOf, urlAuthorization } from "./headers";
import { open } from "./session";
import { signatureHeaderNames } from "./signature";

export const http: Transport = { problems, preview, open };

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
