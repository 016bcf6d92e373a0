import { mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { chooseSandbox, type SandboxOptions } from "../../src/sandbox/choose-sandbox.ts";
import { useScratch } from "../git/scratch.ts";
import { bubblewrapMissing } from "./bubblewrap-available.ts";
import { containerMissing, testContainer } from "./container-available.ts";

const { newDirectory, newRepository, cloneOf } = useScratch();
const missingAs = (words: string) => ({ kind: "missing", reason: expect.stringContaining(words) });
const choose = async (options: Partial<SandboxOptions>) =>
  chooseSandbox({ wanted: "auto", directory: await newDirectory(), secretPaths: [], ...options });

async function breakPrograms(complaints: Record<string, string>) {
  const bin = await newDirectory();
  for (const [program, complaint] of Object.entries(complaints)) {
    await writeFile(join(bin, program), `#!/bin/sh\necho '${complaint}' >&2; exit 1`, { mode: 0o755 });
  }
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
}

afterEach(() => void vi.unstubAllEnvs());

test("auto means bubblewrap", async ({ skip }) => {
  skip(bubblewrapMissing !== null, bubblewrapMissing ?? "");
  expect(await choose({})).toMatchObject({ sandbox: { name: "bubblewrap", confines: true } });
});

test("none admits that it does not confine", async () => {
  expect(await choose({ wanted: "none" })).toMatchObject({ sandbox: { name: "none", confines: false } });
});

test.runIf(process.platform === "linux")(
  "each back end that fails is quoted, and none never replaces them",
  async () => {
    await breakPrograms({ bwrap: "no namespaces", podman: "no machine", docker: "Is the daemon running?" });
    expect(await choose({})).toEqual({
      kind: "missing",
      reason: expect.stringMatching(
        /^bubblewrap does not work here: no namespaces\. .*podman .*: no machine\. docker .*: Is the daemon running\. Install/,
      ),
    });
  },
);

test("auto falls back to a container, and bubblewrap does not", async ({ skip }) => {
  skip(containerMissing !== null, containerMissing ?? "");
  await breakPrograms({ bwrap: "no namespaces" });
  const container = testContainer;
  expect(await choose({ container })).toMatchObject({ sandbox: { name: container.engine, confines: true } });
  expect(await choose({ container, wanted: "bubblewrap" })).toEqual(missingAs("bubblewrap"));
});

test.runIf(process.platform === "linux")("a secret inside a toolchain is refused, even by way of a link", async () => {
  const [toolchain, elsewhere] = [await newDirectory(), await newDirectory()];
  await symlink(toolchain, join(elsewhere, "link"));
  vi.stubEnv("PYENV_ROOT", toolchain);
  const secret = join(elsewhere, "link/not-made-yet/key.pem");
  expect(await choose({ wanted: "bubblewrap", secretPaths: [secret] })).toEqual(
    missingAs(`${secret} is inside ${toolchain}`),
  );
});

test("only the workspaces of processes that have ended are removed", async () => {
  const directory = await newDirectory();
  const kept = ["notes", "toolchains", `workspace-${process.ppid}-running`];
  const abandoned = ["workspace-99999999-ended", `workspace-${process.pid}-before-a-restart`];
  for (const name of [...kept, ...abandoned]) await mkdir(join(directory, name, "work"), { recursive: true });
  await choose({ wanted: "none", directory });
  expect((await readdir(directory)).sort()).toEqual(kept);
});

test("a workspace leaves nothing behind, whether it fails to open or is closed in mid-command", async () => {
  const directory = await newDirectory();
  const choice = await choose({ wanted: "none", directory });
  if (choice.kind !== "ready") return expect.unreachable(choice.reason);
  const repository = await newRepository({});
  const checkout = { gitDir: (await cloneOf(repository)).gitDir, env: {}, signal: new AbortController().signal };
  await expect(choice.sandbox.open({ ...checkout, commit: "1".repeat(40) })).rejects.toThrow("Could not check out");

  const workspace = await choice.sandbox.open({ ...checkout, commit: repository.head });
  await workspace.run("mkdir -p ~/cache/a/b; chmod 0 ~/cache/a; chmod 500 ~/cache", { timeoutMs: 60_000 });
  const running = workspace.run("sleep 300", { timeoutMs: 600_000 }).catch((error) => error.message);
  await workspace.close();
  expect(await running).toBe("The workspace is closed.");
  expect(await readdir(directory, { recursive: true })).toEqual(["toolchains"]);
});
