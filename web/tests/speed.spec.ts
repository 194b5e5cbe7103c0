// `BENCH=1 npx playwright test speed` prints these times. It fails only on a wrong verdict.
import { readFileSync } from "node:fs";
import { answered, expect, shown, test, type } from "./site";

test("loading, and checking a page again after an edit @bench", async ({ page }) => {
  const seconds = (since: number) => `${((performance.now() - since) / 1000).toFixed(2)} s`;
  const opened = performance.now();
  await page.goto("");
  await answered(page);
  console.log(`the first page is shown: ${seconds(opened)}`);
  await page.waitForSelector("#engine[data-state=idle]", { state: "attached" });
  console.log(`the engine is ready, and has checked a page: ${seconds(opened)}`);

  for (const name of ["submissions/homework.tex", "submissions/coin.md", "counts.tex"]) {
    const text = readFileSync(`../examples/${name}`, "utf8");
    const times = [];
    for (const edit of ["", "\n", "\n\n", "\n\n\n"]) {
      await type(page, "Your derivation", edit + text);
      const asked = performance.now();
      await page.keyboard.press("ControlOrMeta+Enter");
      await page.waitForFunction(() => document.querySelector<HTMLElement>("section")!.dataset.state === "current");
      times.push(seconds(asked));
      await expect(shown(page, ".summary")).toContainText(/[1-9]\d* proved/);
    }
    console.log(`${name}, ${await shown(page, ".summary").textContent()}. First and again: ${times.join(", ")}`);
  }
});
