import { button, expect, shown, test, type } from "./site";

const START = String.raw`\ell(\lambda) = n \log\lambda - \lambda \sum_i x_i`;

test("practising", async ({ page }) => {
  await page.goto("#practise");
  await type(page, "Your working", `${START}\nl'(lambda) = n/lambda + sum(x)\n`);
  await expect(shown(page, ".why")).toHaveText([/follows/, /wrong/]);

  await button(page, "Hint").click();
  await expect(shown(page, ".hints")).toContainText("differentiate");
  await expect(shown(page, ".hints .equation")).toHaveCount(0);
  await button(page, "Show the step").click();
  await expect(shown(page, ".hints .equation")).toHaveCount(1);

  await type(page, "Your working", `${START}\nl'(lambda) = n/lambda - sum(x) = 0\nlambda_hat = 1/xbar\n`);
  await expect(shown(page, ".standing")).toContainText("You have arrived");

  await page.getByLabel("Result to derive").selectOption("fisher_information");
  await expect(shown(page, ".page")).toContainText("Fisher information");
});
