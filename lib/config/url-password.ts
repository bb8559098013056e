/** A URL for display. A name that stands alone before the `@` is a token, and is hidden like a password. */
export function withoutPassword(url: string): string {
  return url.replace(/^(\w+:\/\/(?:[^/?#:]*:)?)[^/?#]*@/i, "$1•••@");
}
