// What SMTP and MQTT share: a client connects, and then logs in with a name and a password.
import type { FieldError } from "@/lib/base/errors";
import type { Destination } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { validParts } from "./dial";
import { readSecret } from "./secrets";
import type { Preview } from "./transport";

export interface Login {
  username: string;
  password: string;
}

/** As whom to log in for one attempt, if at all. */
export function loginOf({ auth }: EffectiveTarget, { credentials }: Destination): Login | undefined {
  if (auth.mode === "basic") return { username: auth.username, password: readSecret(auth.password, auth.password_env) };
  if (!credentials) return undefined;
  const [username = "", ...password] = credentials.split(":");
  return { username, password: password.join(":") };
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
