import { answered, button, expect, field, shown, test, type } from "./site";

const SLIP = "Expand the 𝐬quare.\n\n$$Q = (a+b)^2$$\n$$= a^2 + ab + b^2$$";

test("an example is shown before the engine has loaded", async ({ page, context }) => {
  await context.route("**/engine/*.zip*", () => {});
  await page.goto("");
  await expect(shown(page, ".row.wrong")).toContainText("did you mean");
  await expect(page.locator("#engine")).toHaveAttribute("data-state", "loading");
});

test("an engine that cannot be loaded says so", async ({ page, context }) => {
  await context.route("**/engine/algebra.zip*", (route) => route.fulfill({ status: 404 }));
  await page.goto("");
  await expect(page.locator("#engine")).toContainText("algebra.zip is missing");
});

test("checking", async ({ page }) => {
  await page.goto("");

  await test.step("a wrong step has its counterexample and repair, and leads to its source by keyboard", async () => {
    await type(page, "Your derivation", SLIP);
    await expect(shown(page, ".row.wrong")).toContainText(/Line 4 is wrong.*the left side is.*did you mean 2 a/s);
    await button(page, "Go to the first wrong step").press("Enter");
    await page.keyboard.press("Enter");
    await expect(field(page, "Your derivation")).toBeFocused();
    expect(await page.evaluate(() => getSelection()!.toString())).toContain("ab");
  });

  await test.step("an unchecked step says why", async () => {
    await type(page, "Your derivation", String.raw`$$Q = a + b = \unheardof{c}$$`);
    await expect(shown(page, ".row.unchecked")).toContainText(/Not checked.*unheardof/s);
  });

  await test.step("the model is shown, and can be corrected", async () => {
    const likelihood = String.raw`$$L(\theta) = \theta^{-n} e^{-\sum_i x_i/\theta}$$`;
    await type(page, "Your derivation", String.raw`Let $x_1, \dots, x_n$ be iid Poisson($\theta$). ${likelihood}`);
    await expect(shown(page, ".remarks")).toContainText("Poisson(θ)");
    await button(page, "Correct the model").click();
    await expect(field(page, "The model")).toHaveText("x_i ~ Poisson(θ)");
    await type(page, "The model", "x ~ Exponential(scale=theta)");
    await expect(shown(page, ".summary")).toContainText("0 wrong, 1 proved");
  });

  await test.step("files are opened in their own encodings", async () => {
    const notebook = JSON.stringify({ cells: [{ cell_type: "markdown", source: [SLIP] }] });
    const chooser = page.locator("[type=file]");
    await chooser.setInputFiles({ name: "a.ipynb", mimeType: "", buffer: Buffer.from(`\ufeff${notebook}`, "utf16le") });
    await expect(shown(page, ".row.wrong")).toContainText("Line 4");
    await chooser.setInputFiles({ name: "a.pdf", mimeType: "", buffer: Buffer.from("%PDF") });
    await expect(shown(page, ".notice")).toContainText("a.pdf cannot be opened");
  });

  await test.step("a dropped file takes the place of work that can be brought back", async () => {
    const dataTransfer = await page.evaluateHandle(() => {
      const dropped = new DataTransfer();
      dropped.items.add(new File(["\\section{Dropped} % unseen\n$1 + 1 = 2$"], "b.tex"));
      return dropped;
    });
    await field(page, "Your derivation").dispatchEvent("drop", { dataTransfer });
    await expect(shown(page, ".page h1")).toHaveText("Dropped");
    await button(page, "Bring back my earlier work").click();
    await expect(field(page, "Your derivation")).toContainText("Expand");
  });

  await test.step("a late reply to earlier text is never shown, and a long job can be stopped", async () => {
    const long = Array.from({ length: 20_000 }, (_, k) => `$$(a+${k})^2 = a^2 + ${2 * k}a + ${k * k}$$`).join("\n\n");
    await page.evaluate((text) => (location.hash = `check?${new URLSearchParams({ text })}`), long);
    await expect(page.locator("#engine")).toHaveAttribute("data-state", "working");
    await type(page, "Your derivation", "$2 + 2 = 4$");
    await page.evaluate(() => {
      const error = document.querySelector(".error")!;
      new MutationObserver(() => error.textContent && alert(error.textContent)).observe(error, { childList: true });
    });
    await button(page, "Stop").click();
    await expect(shown(page, ".summary")).toContainText("1 step: 0 wrong");
  });
});

test("work survives a reload, travels in a link, and stays text", async ({ page, browser }) => {
  const text = String.raw`<img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](http://example.invalid/b.png)
$\text{<script>alert(1)</script>} \href{javascript:alert(1)}{x} = 1$ and $1 + 1 = 3$ & 100% ü#`;
  await page.goto("");
  await type(page, "Your derivation", text);
  await page.reload();
  await expect(page.locator("[name=text]")).toHaveValue(text);
  await button(page, "Copy a link").click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await answered(page);
  await expect(shown(page, ".page")).toContainText("<img src=x onerror=alert(1)>");
  await expect(shown(page, ".page :is(img, script, a, [href])")).toHaveCount(0);

  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.locator("[name=text]")).toHaveValue(text);
  await other.close();
});

test("no view is wider than a phone", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  for (const view of ["check", "solve", "practise"]) {
    await page.goto(`#${view}`);
    await expect(page.locator(`[data-view=${view}] .page math`).first()).toBeAttached();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});
