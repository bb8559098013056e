/** Whether a status is a proxy's way to say that the server behind it is away. Cloudflare has 520 and up for that. */
export function isGatewayFailure(status: number): boolean {
  return (status >= 502 && status <= 504) || status >= 520;
}

/** Words for an answer to a REST call that is not Tierhook's own. Its body is anyone's HTML, so it is never shown. */
export function explainProxyAnswer(status: number): string {
  const proxy = "A proxy in front of Tierhook";
  if (status === 413) return `${proxy} refused this as too large (413). Have it allow bodies of 8 MiB.`;
  if (status === 429) return `${proxy} limits how often it may be asked (429). Try again in a moment.`;
  if ([401, 403, 407].includes(status)) return `${proxy} refused this (${status}). It may want a sign-in of its own.`;
  if (isGatewayFailure(status)) return `${proxy} got no answer from it (${status}). Check that Tierhook is running.`;
  return `The answer (${status}) is not from Tierhook's API. Check the address, and any proxy in front.`;
}
