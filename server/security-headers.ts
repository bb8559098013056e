/** On every answer. A page replaces the policy with one that lets it load its own scripts and styles. */
export const SECURITY_HEADERS: Readonly<Record<string, string>> = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  // Stricter than this, and browsers would send `Origin: null`, which the CSRF check refuses.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

/** Only a page's own scripts run: those that carry this policy's nonce. */
export function pagePolicy(): string {
  // React's development build rebuilds server stacks with eval.
  const evaluation = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'self'",
    `script-src 'nonce-${btoa(crypto.randomUUID())}' 'strict-dynamic'${evaluation}`,
    // Charts, menus and toasts place themselves with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
