import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

/** Checks what is on the page now: clean under axe when light and wide, and when dark and 390 px, with no sideways scroll. */
export async function expectSound(page) {
  const before = page.viewportSize();
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  // The builder's own `analyze` would load axe's megabyte of source twice for each check.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(new AxeBuilder({ page }).script());
  for (const [colorScheme, width] of [
    ["light", 1440],
    ["dark", 390],
  ]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    const where = `${page.url()}, ${colorScheme}, ${width} px`;
    await expect.poll(() => page.evaluate(sidewaysScroll), { message: where }).toBe(0);
    expect.soft(await page.evaluate(violations), where).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(before);
}

async function violations() {
  const { violations } = await window.axe.run({ resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`));
}

function sidewaysScroll() {
  const boxes = [document.documentElement, ...document.querySelectorAll("[role=dialog], [role=dialog] > *")];
  return Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
}
