// What SMTP and MQTT share: a client connects, and then logs in with a name and a password.
import type { FieldError } from "@/lib/base/errors";
import { memoize } from "@/lib/base/memoize";
import type { EffectiveTarget } from "@/lib/config/fields";
import { partsOf, type Route, routeTo, validParts } from "./dial";
import type { PrivateAccess } from "./egress";
import { fromSecret } from "./secrets";
import { prepareTls } from "./tls";
import type { Preview } from "./transport";

export interface Login {
  username: string;
  password: string;
}

/** Secrets are read each time, and a target's certificates parsed once. */
const tlsOf = memoize(prepareTls);

/** Where to connect for one attempt, and as whom. */
export function serverOf(target: EffectiveTarget, url: string, access: PrivateAccess): { route: Route; login?: Login } {
  const { auth } = target;
  const destination = partsOf(url);
  const route = routeTo(destination, access, tlsOf(target)());
  if (auth.mode === "basic") {
    const password = fromSecret({ value: auth.password, env: auth.password_env }, String)();
    return { route, login: { username: auth.username, password } };
  }
  if (!destination.credentials) return { route };
  const [username = "", ...password] = destination.credentials.split(":");
  return { route, login: { username, password: password.join(":") } };
}

/** An inherited mode is refused too: to ignore it would send without the credentials that the target shows. */
export function* loginProblems({ auth, url }: EffectiveTarget): Iterable<FieldError> {
  if (auth.mode !== "basic" && auth.mode !== "none") {
    yield {
      path: "auth.mode",
      message: 'This receiver takes a username and password. Use the mode "basic" or "none".',
    };
  }
  if (auth.mode === "basic" && validParts(url)?.credentials) {
    yield { path: "url", message: "The target has a username and password. Take those out of the URL." };
  }
}

/** `headers` are the message's own terms. */
export function previewWithLogin({ auth }: EffectiveTarget, url: string, headers: Preview["headers"]): Preview {
  const destination = validParts(url);
  const logsIn = destination && (auth.mode === "basic" || destination.credentials);
  return { url: destination?.origin ?? "", headers: logsIn ? { ...headers, Login: "<credentials>" } : headers };
}
