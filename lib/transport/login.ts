import type { FieldError } from "@/lib/base/errors";
import { type Destination, parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { type Route, routeTo } from "./dial";
import type { PrivateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import { fromSecret } from "./secrets";
import { prepareTls } from "./tls";

// What the protocols share in which a client connects and then logs in: SMTP and MQTT.

export interface Login {
  username: string;
  password: string;
}

interface Server {
  route: Route;
  login?: Login;
}

const prepared = new WeakMap<EffectiveTarget, (url: string, access: PrivateAccess) => Server>();

/** Where to connect for one attempt, and as whom. Secrets are read each time, and certificates parsed once. */
export function serverOf(target: EffectiveTarget, url: string, access: PrivateAccess): Server {
  const read = prepared.get(target) ?? prepare(target);
  prepared.set(target, read);
  return read(url, access);
}

function prepare(target: EffectiveTarget): (url: string, access: PrivateAccess) => Server {
  const { auth } = target;
  const tls = prepareTls(target);
  const login =
    auth.mode === "basic" &&
    fromSecret({ value: auth.password, env: auth.password_env }, (password) => ({ username: auth.username, password }));
  return (url, access) => {
    const destination = parseUrl(url);
    if ("problem" in destination) throw new OutboundError("invalid_request");
    return { route: routeTo(destination, access, tls()), login: login ? login() : loginIn(destination) };
  };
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
