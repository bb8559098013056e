import type { FieldError } from "@/lib/base/errors";
import { memoize } from "@/lib/base/memoize";
import { type Destination, parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { partsOf, type Route, routeTo } from "./dial";
import type { PrivateAccess } from "./egress";
import { fromSecret } from "./secrets";
import { prepareTls } from "./tls";

// What SMTP and MQTT share: a client connects, and then logs in with a name and a password.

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
  if (auth.mode !== "basic") return { route, login: loginIn(destination) };
  const password = fromSecret({ value: auth.password, env: auth.password_env }, String)();
  return { route, login: { username: auth.username, password } };
}

function loginIn({ credentials }: Destination): Login | undefined {
  const [username = "", ...password] = credentials?.split(":") ?? [];
  return credentials ? { username, password: password.join(":") } : undefined;
}

/** An inherited mode is refused too: to ignore it would send without the credentials that the target shows. */
export function loginProblems({ auth, url }: EffectiveTarget): FieldError[] {
  if (auth.mode === "none") return [];
  if (auth.mode !== "basic") {
    return [
      { path: "auth.mode", message: 'This receiver takes a username and password. Use the mode "basic" or "none".' },
    ];
  }
  const destination = parseUrl(url);
  const isTwice = !("problem" in destination) && destination.credentials;
  return isTwice
    ? [{ path: "url", message: "The target has a username and password. Take those out of the URL." }]
    : [];
}

/** For previews. */
export function loginPlaceholder({ auth }: EffectiveTarget, { credentials }: Destination): { Login?: string } {
  return auth.mode === "basic" || credentials ? { Login: "<credentials>" } : {};
}
