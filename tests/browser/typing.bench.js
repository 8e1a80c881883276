import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { become, binary, box, button, cluster, exported, step, test } from "./support.js";

const KEYSTROKES = 200;
const BOXES = { AKS: "Most nodes", GKE: /^Most nodes per zone$/, OKE: "Nodes" };

/** Gives a pool a value in every field outside lists, and fifty entries in each map. */
function largest(document) {
  const { fields } = JSON.parse(execFileSync(binary, ["fields", document.kind, "--format", "json"]));
  const entries = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`key${n}`, `value${n}`]));
  const samples = { "a whole number": 100, "a number": 1, "true or false": true, "a map of text": entries };
  for (const { path, type, choices } of fields.filter(({ path }) => !/\[|^(name|target|options)|total/.test(path))) {
    const keys = path.split(".");
    const holder = keys
      .slice(0, -1)
      .reduce((inner, key) => Object.assign(inner, { [key]: inner[key] ?? {} })[key], document.spec);
    const sample = type === "text" ? choices[0] : samples[type];
    holder[keys.at(-1)] = type === "a map of text" ? sample : (holder[keys.at(-1)] ?? sample);
  }
}

const percentile = (sorted, share) => sorted[Math.ceil(sorted.length * share) - 1].toFixed(1);

const CASES = Object.entries(BOXES).flatMap((entry) => ["usual", "largest"].map((size) => [...entry, size]));

for (const [cloud, label, size] of CASES) {
  test(`${cloud}, ${size}: keystroke to findings, estimates and export`, async ({ page }) => {
    await become(page, "Requester");
    await button(await cluster(page, cloud), /^Copy (api|general)$/).click();
    await expect(exported(page)).toContainText("resource");
    const key = `poolsmith.draft.${page.url().split("/").at(-1)}`;
    const draft = JSON.parse(await page.evaluate((key) => localStorage.getItem(key), key));
    draft.pool.document.name = "large";
    if (size === "largest") largest(draft.pool.document);
    await page.evaluate((text) => localStorage.setItem("poolsmith.draft.large", text), JSON.stringify(draft));
    await page.goto("/#/build/large");
    await step(page, "Machines");
    await expect(page.locator(".machines")).toBeVisible();
    await box(page, label).fill("1");

    // From the key going down until the page's effects have run and its layout is done.
    await page.evaluate(() => {
      window.times = [];
      let began;
      addEventListener(
        "keydown",
        () => {
          began = performance.now();
        },
        true,
      );
      addEventListener("input", () => {
        void document.body.offsetHeight;
        window.times.push(performance.now() - began);
      });
    });
    for (let count = 0; count < KEYSTROKES; count++) {
      await page.keyboard.press(count % 2 ? "Backspace" : String(count % 9));
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    await page.keyboard.press("7");
    await expect(exported(page).locator(".marked").first()).toContainText("17");
    const times = (await page.evaluate(() => window.times)).sort((a, b) => a - b);
    const lines = await exported(page).locator(".lines > div").count();
    console.log(
      `${cloud}, ${size}: median ${percentile(times, 0.5)} ms, p95 ${percentile(times, 0.95)} ms; ${lines} exported lines`,
    );
  });
}
