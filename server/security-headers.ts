/** On every answer. A page replaces the policy with one that lets it load its own scripts and styles. */
export const SECURITY_HEADERS: Readonly<Record<string, string>> = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  // Stricter than this, and browsers would send `Origin: null`, which the CSRF check refuses.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};
