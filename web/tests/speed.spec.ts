// `BENCH=1 npx playwright test speed` prints these times. It fails only on a wrong verdict.
import { readFileSync } from "node:fs";
import { answered, expect, shown, test, type } from "./site";

const PAGES = [
  "examples/submissions/homework.tex",
  "examples/submissions/coin.md",
  "examples/counts.tex",
  "output/01-coin.md",
  "output/07-linear-regression.md",
];

/** Up to the first heading after 2,500 characters, which fill a printed page. */
const firstPage = (text: string) => /^.{2500}.*?(?=\n#)/s.exec(text)?.[0] ?? text;

test("loading, and checking a page again after an edit @bench", async ({ page }) => {
  const seconds = (since: number) => `${((performance.now() - since) / 1000).toFixed(2)} s`;
  const opened = performance.now();
  await page.goto("");
  await answered(page);
  console.log(`the first page is shown: ${seconds(opened)}`);
  await page.waitForSelector("#engine[data-state=idle]", { state: "attached" });
  console.log(`the engine is ready, and has checked a page: ${seconds(opened)}`);

  for (const name of PAGES) {
    const text = firstPage(readFileSync(`../${name}`, "utf8"));
    const times = [];
    for (const edit of ["", "\n", "\n\n", "\n\n\n"]) {
      await type(page, "Your derivation", edit + text);
      const asked = performance.now();
      await page.keyboard.press("ControlOrMeta+Enter");
      await page.waitForFunction(() => document.querySelector<HTMLElement>("section")!.dataset.state === "current");
      times.push(seconds(asked));
      await expect(shown(page, ".summary")).toContainText(/[1-9]\d* (wrong|proved|tested)/);
    }
    console.log(`${name}, ${await shown(page, ".summary").textContent()}. First and again: ${times.join(", ")}`);
  }
});
