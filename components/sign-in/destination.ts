const HERE = "http://tierhook.invalid";

/** Where to go after signing in: the page that was asked for, if it is one of this server's. */
export function destinationOf(next: unknown): string {
  const url = typeof next === "string" ? URL.parse(next, HERE) : null;
  // A browser reads a path that starts with two slashes as another host.
  return url?.origin === HERE && !url.pathname.startsWith("//") ? url.pathname + url.search : "/";
}
