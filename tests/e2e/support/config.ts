import { expect } from "@playwright/test";

export const EXAMPLE_PAIR = "pair:3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94";

export function importToml(install, toml) {
  return install.ok("PUT", "/api/config", toml, { headers: { "content-type": "application/toml" } });
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true }).and(within.locator(":not(fieldset)"));
export const dialog = (page, name) => page.getByRole("dialog", { name, exact: true });

export function unfold(form, title) {
  return form.getByRole("button", { name: new RegExp(`^${title}`), expanded: false }).click();
}

/** Agrees to what the dialog with this question says that a save changes, and waits until it is saved. */
export async function agree(page, question, action) {
  await button(dialog(page, question), action).click();
  await expect(dialog(page, question)).toHaveCount(0);
}

export async function globalTargets(install) {
  return (await install.ok("GET", "/api/webhooks")).targets;
}
