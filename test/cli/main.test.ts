import { execa } from "execa";
import { expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };

test("--version prints the package's version", async () => {
  const { stdout } = await execa(process.execPath, [inject("planfirst"), "--version"]);
  expect(stdout).toBe(manifest.version);
});
