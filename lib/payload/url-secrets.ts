// The parts of a target's URL that are credentials. The target form uses this too, so it needs nothing of Node's.
import { FORMAT_NAMES, FORMATS } from "./formats";

/** Stands for a secret in a URL. It needs no percent-encoding, so it comes through the form's questions unchanged. */
export const URL_MASK = "********";

/** Secret in any URL: the password (or a lone user name, which is then a token), and parameters named like a credential. */
const IN_ANY_URL = [
  /(?<=^\w+:\/\/[^/?#:]*:)[^/?#]+(?=@)|(?<=^\w+:\/\/)[^/?#:]+(?=@[^/?#@]*(?:[/?#]|$))/g,
  /(?<=[?&](?<name>[\w-]*(?:token|secret|password|signature|api[_-]?key)|key|auth|sig|pass)=)[^&#{]+/gi,
];

/** `place` tells one secret of a URL from another, and stays the same when the rest of the URL is edited. */
function replaceSecrets(
  url: string,
  format: string | undefined,
  put: (secret: string, place: string) => string,
): string {
  const ofServices = FORMAT_NAMES.flatMap((name) => {
    const { secret } = FORMATS[name];
    return secret && (name === format || secret.knownBy.test(url)) ? [secret.part] : [];
  });
  return [...ofServices, ...IN_ANY_URL].reduce(
    (text, part) => text.replace(part, (secret, ...rest) => put(secret, `${part} ${rest.at(-1).name ?? ""}`)),
    url,
  );
}

/** The URL with `URL_MASK` for each secret. Without `format`, a service is recognised by the URL alone. */
export function maskUrl(url: string, format?: string): string {
  return replaceSecrets(url, format, () => URL_MASK);
}

/** The URL that an admin's preview is rendered from. Of one from a variable, all but the origin is secret. */
export function shownUrl({ url, url_env, format }: { url: string; url_env?: string; format?: string }): string {
  if (!url_env) return maskUrl(url, format);
  const [, scheme, host] = /^(\w+):\/\/(?:[^/?#]*@)?([^/?#]*)/.exec(url) ?? [];
  return scheme ? `${scheme}://${host}/hidden` : "";
}

/** Puts the secrets of `stored` back into an edited URL that was shown masked. A mask that has no counterpart stays. */
export function unmaskUrl(edited: string, stored: string, format?: string): string {
  const kept = new Map<string, string>();
  replaceSecrets(stored, format, (secret, place) => {
    if (secret !== URL_MASK) kept.set(place, secret);
    return URL_MASK;
  });
  return replaceSecrets(edited, format, (secret, place) => (secret === URL_MASK && kept.get(place)) || secret);
}
