import { isDeepStrictEqual } from "node:util";
import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { parseUrl, schemeOf } from "@/lib/base/url";
import { type EffectiveTarget, FIELD_LIST, isOfUse } from "@/lib/config/fields";
import { withinTime } from "./deadline";
import { allowedAddresses, type ResolveHost, resolveHost } from "./dial";
import { egressPolicy, privateAccess } from "./egress";
import { categoryOfCode, classifyError, explainCode, valueProblems } from "./error-codes";
import { http } from "./http";
import { isOwnVariable, leadsInto, VARIABLE_NAME, variablesOf } from "./secrets";
import { transportOf } from "./sender";
import { parseCertificates, parsePrivateKey, secureContextOf } from "./tls";

/** A name that takes longer counts as one that does not resolve yet. */
const LOOKUP_PATIENCE_MS = 2000;

/**
 * What would keep every request to this target from being sent. Paths are relative to the target, and no message
 * quotes a secret. What a variable or a key file holds is not judged: only the worker may be able to read it.
 */
export function targetProblems(target: EffectiveTarget, settings: Settings): FieldError[] {
  return [
    ...urlsOf(target).flatMap(({ path, parsed }) => ("problem" in parsed ? [{ path, message: parsed.problem }] : [])),
    ...transportOf(target).problems(target, settings),
    ...uselessFields(target),
    ...variableProblems(target),
    ...certificateProblems(target),
  ];
}

/** The URLs of this target that the egress rules refuse today. */
export async function egressProblems(
  target: EffectiveTarget,
  settings: Settings,
  allowPrivateAddresses: boolean,
  resolve: ResolveHost = resolveHost,
): Promise<FieldError[]> {
  const network = { policy: egressPolicy(settings), resolve };
  const access = privateAccess(allowPrivateAddresses, target.allow_private_network);
  const checks = urlsOf(target).map(async ({ path, parsed }) => {
    if ("problem" in parsed) return [];
    try {
      await withinTime(allowedAddresses(network, parsed, access), LOOKUP_PATIENCE_MS, "dns_failed");
      return [];
    } catch (error) {
      const code = classifyError(error);
      if (categoryOfCode(code) !== "egress_denied") return [];
      return [{ path, message: `${parsed.origin} is not allowed. ${explainCode(code)}` }];
    }
  });
  return (await Promise.all(checks)).flat();
}

/** Whether the key file is a link into the data directory. One on a share that does not answer is judged when it is read. */
export async function linkedKeyProblems({ auth }: EffectiveTarget, settings: Settings): Promise<FieldError[]> {
  if (auth.mode !== "jwt" || !auth.key_file) return [];
  const following = leadsInto(auth.key_file, settings.TIERHOOK_DATA_DIR);
  const isInside = await withinTime(following, LOOKUP_PATIENCE_MS, "key_file_unreadable").catch(() => false);
  return isInside ? [{ path: "auth.key_file", message: explainCode("key_file_forbidden") }] : [];
}

function urlsOf(target: EffectiveTarget): { path: string; parsed: ReturnType<typeof parseUrl> }[] {
  const { url, auth } = target;
  const asksForToken = auth.mode === "oauth2" && transportOf(target) === http;
  const urls = asksForToken ? { url, "auth.token_url": auth.token_url } : { url };
  return Object.entries(urls).map(([path, url]) => ({ path, parsed: parseUrl(url) }));
}

/** One that a level above the URL's set was meant for that level's own URL, and is ignored. */
function uselessFields(target: EffectiveTarget): FieldError[] {
  if (!schemeOf(target.url)) return [];
  const depthOf = (field: string): number => ["account", "pair"].indexOf(target.sources[field]?.split(":")[0] ?? "");
  return FIELD_LIST.filter(({ name }) => !isOfUse(name, target.url) && depthOf(name) >= depthOf("url"))
    .filter(({ name, default: usual }) => !isDeepStrictEqual(Reflect.get(target, name), usual))
    .map(({ name, only }) => ({ path: name, message: `Only an ${only}(s):// URL has a use for this. Remove it.` }));
}

function variableProblems(target: EffectiveTarget): FieldError[] {
  return variablesOf(target).flatMap(({ path, name }) => {
    if (!VARIABLE_NAME.test(name)) {
      return [{ path, message: "Give the variable's name alone, in letters, digits and underscores: NAS_TOKEN." }];
    }
    return isOwnVariable(name) ? [{ path, message: `${name} is not allowed. ${explainCode("env_forbidden")}` }] : [];
  });
}

function certificateProblems({ ca_cert, client_cert }: EffectiveTarget): FieldError[] {
  const unreadable = [
    ...publicPemProblems("ca_cert", ca_cert),
    ...publicPemProblems("client_cert.cert", client_cert?.cert),
    ...valueProblems("client_cert.key", client_cert?.key, parsePrivateKey),
  ];
  if (unreadable.length > 0) return unreadable;
  return valueProblems("client_cert.key", client_cert?.key, (key) =>
    secureContextOf(undefined, client_cert?.cert, key),
  );
}

function publicPemProblems(path: string, pem: string | undefined): FieldError[] {
  if (!pem?.includes("PRIVATE KEY-----")) return valueProblems(path, pem, parseCertificates);
  return [{ path, message: "This holds a private key, and certificates are not kept secret. Give certificates only." }];
}
