import { expect, test } from "vitest";
import { runScript } from "../../src/sandbox/supervise.ts";

const run = (source: string) =>
  runScript({ source }, new AbortController().signal, (argv) => ({ argv, cwd: "/", env: { LC_ALL: "C" } }));

test("a full disk under one of the app's own scripts is a fault, and no answer for the model", async () => {
  await expect(run("echo 'fatal: write error: No space left on device' >&2; exit 128")).rejects.toMatchObject({
    name: "SandboxError",
    message: expect.stringContaining("disk under the workspaces is full"),
  });
  expect(await run("echo 'cat: a: No such file or directory' >&2; exit 1")).toMatchObject({ exitCode: 1 });
});
