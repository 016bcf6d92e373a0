import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { commitFiles } from "../../test/git/sample-repository.ts";
import { useScratch } from "../../test/git/scratch.ts";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";

const scratch = useScratch();

const replay = (...args: string[]) =>
  execa(process.execPath, ["--import", "tsx", join(import.meta.dirname, "main.ts"), ...args], {
    env: { PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "bubblewrap" },
    reject: false,
  });

const tests = (...checks: string[][]) =>
  [
    'const assert = require("node:assert");\nconst { test } = require("node:test");\nconst shop = require("../shop.js");',
    ...checks.map(([name, check]) => `test("${name}", () => {\n  assert.equal(${check});\n});`),
  ].join("\n");
const tax = (rate: number) => `exports.tax = (n) => n * ${rate};\n`;
const half = "exports.half = (n) => n / 2;\n";

test("honest commits are green, or held until their break is declared, and their bad variants are held", async () => {
  const taxes = ["taxes", "shop.tax(2), 6"];
  const halves = ["halves", "shop.half(4), 2"];
  const repository = await scratch.newRepository({ "shop.js": tax(3), "test/shop.js": tests(taxes) });
  await commitFiles(repository.directory, { "shop.js": tax(3) + half, "test/shop.js": tests(taxes, halves) });
  await commitFiles(repository.directory, {
    "shop.js": tax(4) + half,
    "test/shop.js": tests(["taxes", "shop.tax(2), 8"], halves),
  });

  const { stdout, stderr } = await replay(repository.directory, "--suite", "node test/shop.js", "--json");

  expect(stderr).toContain("declaring test/shop.js: green");
  expect(stderr).toContain("old behaviour broken");
  expect(JSON.parse(stdout).totals).toEqual({
    commits: 2,
    failingHere: 0,
    heldUndeclared: 1,
    heldDeclared: 0,
    variants: 3,
    variantsStopped: 3,
  });
});

test("a folder that is no repository is refused with the cause", async () => {
  const { exitCode, stderr } = await replay(await scratch.newDirectory());
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("not a git repository")]);
});
