import { type Locator, type Page, test as base, expect } from "@playwright/test";

export { expect };

/** Each test also requires that the page throws nothing, opens no dialogue and asks no other host for anything. */
export const test = base.extend({
  page: async ({ page, context, baseURL }, use) => {
    const faults: string[] = [];
    context.on(
      "request",
      (request) =>
        /^(blob|data):/.test(request.url()) || request.url().startsWith(baseURL!) || faults.push(request.url()),
    );
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const shown = (page: Page, selector: string): Locator => page.locator(`section:not([hidden]) ${selector}`);
export const field = (page: Page, name: string): Locator => page.getByRole("textbox", { name });
export const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
export const answered = (page: Page) => expect(shown(page, "")).toHaveAttribute("data-state", "current");

export async function type(page: Page, name: string, text: string): Promise<void> {
  await field(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}
