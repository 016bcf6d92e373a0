import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)))
  .find((path) => existsSync(path));

export const chromiumMissing = !executablePath;

/** Chromium for one test, which fails if a page breaks its content policy, throws, or opens a dialog. */
export async function aBrowser() {
  const loopbackOnly = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", loopbackOnly] });
  const complaints = [];
  onTestFinished(async () => {
    await browser.close();
    expect(complaints).toEqual([]);
  });
  return {
    /** With cookies of its own. */
    async newPage() {
      const context = await browser.newContext({ viewport: { width: 1100, height: 700 } });
      context.setDefaultTimeout(120_000);
      context.on(
        "console",
        (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()),
      );
      context.on("weberror", (error) => complaints.push(error.error().message));
      context.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
      return context.newPage();
    },
  };
}

export const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).click();

/** Nothing may stick out of a phone's screen. `SCREENSHOTS` names a folder for pictures of each page. */
export async function look(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  for (const width of [320, 1100]) {
    await page.setViewportSize({ width, height: 700 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), fullPage: true });
    }
  }
}
