import { readFile } from "node:fs/promises";
import { answered, button, expect, shown, test, type } from "./site";

test("solving", async ({ page }) => {
  await page.goto("#solve");

  await test.step("a mistake in the model is shown at its place", async () => {
    await type(page, "Model", "lambda ~ Gamma(a, b)\nx ~ Poison(lambda)");
    await page.keyboard.press("ControlOrMeta+Enter");
    await expect(shown(page, ".error")).toContainText("Poisson");
    await expect(shown(page, ".cm-lintRange-error")).toContainText("Poison");
  });

  await test.step("topics and the language are chosen", async () => {
    await type(page, "Model", "lambda ~ Gamma(a, b)\nx ~ Poisson(lambda)");
    await button(page, "Solve").click();
    await expect(shown(page, ".page")).toContainText("The posterior mean");
    await expect(shown(page, ".page")).toContainText("The evidence"); // which the example had left out
    await shown(page, "summary").getByText("Topics").click();
    await page.getByLabel("The maximum likelihood estimate", { exact: true }).uncheck();
    await page.getByLabel("Language").selectOption("ko");
    await expect(shown(page, ".page")).toContainText("사후평균");
    await expect(shown(page, ".page h2").filter({ hasText: /^최대가능도추정$/ })).toHaveCount(0);
  });

  await test.step("the derivations are copied and downloaded", async () => {
    await button(page, "Copy as Markdown").click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(String.raw`\frac{8}{9}`);
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download as LaTeX").click()]);
    expect(await readFile(await download.path(), "utf8")).toContain(String.raw`\end{document}`);
  });

  await test.step("every example works, and one that needs SciPy says so", async () => {
    const examples = shown(page, ".examples");
    for (const label of (await examples.locator("option").allTextContents()).slice(1)) {
      await examples.selectOption({ label });
      await answered(page);
      await expect(shown(page, ".error"), label).toBeEmpty();
      const text = await shown(page, ".page").textContent();
      expect(text, label).not.toContain("could not");
      expect(text!.includes("SciPy"), label).toBe(/no closed form|EM/.test(label));
    }
  });
});
