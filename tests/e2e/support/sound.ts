import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

/** Checks what is on the page now: clean under axe when light and wide, and when dark and 390 px, with no sideways scroll. */
export async function expectSound(page) {
  const before = page.viewportSize();
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const [colorScheme, width] of [
    ["light", 1440],
    ["dark", 390],
  ]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    const where = `${page.url()}, ${colorScheme}, ${width} px`;
    await expect.poll(() => page.evaluate(sidewaysScroll), { message: where }).toBe(0);
    // The usual mode, made for frames, opens a second page and loads axe into it for each check.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`));
    expect.soft(found, where).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(before);
}

function sidewaysScroll() {
  const boxes = [document.documentElement, ...document.querySelectorAll("[role=dialog], [role=dialog] > *")];
  return Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
}
