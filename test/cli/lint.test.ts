import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { lint } from "../../src/cli/lint.ts";
import { edited, example } from "../plan/example.ts";

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "planfirst-lint-"));
  vi.stubEnv("GIT_CEILING_DIRECTORIES", dirname(root));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function save(path: string, content: string | Uint8Array): string {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

async function run(file: string, options = {}) {
  const stdout = vi.spyOn(console, "log").mockImplementation(() => {});
  const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
  const status = await lint(file, options);
  return { status, stdout: stdout.mock.calls.join("\n"), stderr: stderr.mock.calls.join("\n") };
}

test("a clean plan exits 0, and outside a work tree its paths are not looked up", async () => {
  const file = save("plan.md", Buffer.from(`\uFEFF${example}`, "utf16le"));
  expect(await run(file)).toEqual({ status: 0, stdout: `${file}: no problems.`, stderr: "" });
});

test("an error exits 1, and errors are listed before warnings", async () => {
  const file = save("plan.md", edited("Verify: `npm run", "Verfy: `npm run", edited("80 lines", "300")));
  const { status, stdout } = await run(file);
  expect(status).toBe(1);
  expect(stdout.split("\n")).toEqual([
    `${file}: 1 error`,
    '  Line 63: T2 has an unknown field, "Verfy". Did you mean "Verify"?',
    "",
    `${file}: 1 warning`,
    "  Line 49: T1 is above 200 lines. Split it.",
  ]);
});

test("the JSON has the documented fields and no others", async () => {
  const file = save("plan.md", edited(/### T2[\s\S]*(?=## Verification)/, ""));
  expect(JSON.parse((await run(file, { json: true })).stdout)).toEqual({
    plan: {
      title: "Export invoices as CSV",
      tasks: [
        {
          id: "T1",
          title: "Write rows as CSV",
          files: [
            { action: "create", path: "src/csv.ts" },
            { action: "create", path: "test/csv.test.ts" },
          ],
          dependsOn: [],
          estimatedLines: 80,
          commands: ["npx vitest run test/csv.test.ts"],
        },
      ],
    },
    problems: [],
  });
});

test("a file over the limit is refused, and its JSON has no plan", async () => {
  const { status, stdout } = await run(save("plan.md", example.padEnd(1_000_000)), { json: true });
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toEqual({
    plan: null,
    problems: [{ line: 1, severity: "error", message: expect.stringContaining("64 KB") }],
  });
});

test("in a work tree, paths are looked up from its root, committed or not, and a warning exits 0", async () => {
  execFileSync("git", ["init", "-q", root]);
  save("src/routes.ts", "");
  execFileSync("git", ["-C", root, "add", "src"]);
  save("src/money.ts", "");
  save("docs/é.md", "");
  const { status, stdout } = await run(save("plans/plan.md", example), { json: true });
  expect(status).toBe(0);
  expect(JSON.parse(stdout).problems).toEqual([
    { line: 60, severity: "warning", message: expect.stringContaining('"src/report.ts" is not in the repository') },
  ]);
});

test.each([
  ["missing.md", "there is no such file"],
  [".", "it is a directory"],
])("%s cannot be read, and exits 2", async (name, cause) => {
  const file = join(root, name);
  expect(await run(file, { json: true })).toEqual({ status: 2, stdout: "", stderr: `Cannot read ${file}: ${cause}.` });
});
