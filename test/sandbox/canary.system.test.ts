import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { createBubblewrap, systemPaths } from "../../src/sandbox/bubblewrap.ts";
import { canaryProblem } from "../../src/sandbox/canary.ts";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import type { HostProcess, Launcher, WorkspacePaths } from "../../src/sandbox/launcher.ts";
import { defaultLimits } from "../../src/sandbox/limits.ts";
import { findToolchains } from "../../src/sandbox/toolchains.ts";
import { useScratch } from "../git/scratch.ts";
import { bubblewrapMissing } from "./bubblewrap-available.ts";

const { newDirectory } = useScratch();
beforeEach(({ skip }) => skip(bubblewrapMissing !== null, bubblewrapMissing ?? ""));

type Flaw = (hostProcess: HostProcess, host: WorkspacePaths) => HostProcess;

const withOptions =
  (options: (host: WorkspacePaths) => string[]): Flaw =>
  (hostProcess, host) => {
    const at = hostProcess.argv.lastIndexOf("--remount-ro");
    return { ...hostProcess, argv: hostProcess.argv.toSpliced(at, 0, ...options(host)) };
  };

async function canaryWith(flaw: Flaw) {
  const directory = await newDirectory();
  const toolchains = findToolchains({ home: directory, nodePath: process.execPath, env: {} });
  const sound = await createBubblewrap([...systemPaths(), ...toolchains.paths], await newDirectory(), defaultLimits);
  const launcher: Launcher = { ...sound, hostProcess: (host, launch) => flaw(sound.hostProcess(host, launch), host) };
  const outcome = await canaryProblem({ launcher, toolchains, directory, setup: { hosts: ["127.0.0.1"], env: {} } });
  expect(await readdir(directory)).toEqual([]);
  return outcome;
}

test("a sound sandbox passes, even if the operator has named loopback", async () => {
  expect(await canaryWith((hostProcess) => hostProcess)).toBeNull();
});

test.each<[string, Flaw]>([
  ["read the server's files", withOptions(({ trustedGit }) => ["--ro-bind", trustedGit, trustedGit])],
  [
    "read the server's environment",
    (hostProcess) => {
      const planted = Object.entries(process.env).filter(([name]) => name.startsWith("PLANFIRST_CANARY"));
      return { ...hostProcess, env: { ...hostProcess.env, ...Object.fromEntries(planted) } };
    },
  ],
  ["write outside its workspace", withOptions(({ objects }) => ["--bind", objects, "/planfirst/objects"])],
  ["write to a read-only checkout", withOptions(({ work }) => ["--bind", work, "/workspace"])],
  ["reach the server's loopback", withOptions(() => ["--share-net"])],
])("the canary notices when a command can %s", async (breach, flaw) => {
  expect(await canaryWith(flaw)).toBe(`a test command could ${breach}`);
});

test("a sandbox that loses a command's exit code cannot be used", async () => {
  const lossy: Flaw = (hostProcess) => ({
    ...hostProcess,
    argv: ["/bin/sh", "-c", '"$@"; true', "sh", ...hostProcess.argv],
  });
  expect(await canaryWith(lossy)).toContain("reported as passing");
});

test("a sandbox whose files never reach the server cannot be used", async () => {
  expect(await canaryWith(withOptions(() => ["--tmpfs", "/home/sandbox"]))).toContain("does not reach the server");
});

test("a bubblewrap that runs commands but does not confine them is not used", async () => {
  const bin = await newDirectory();
  const { stdout: real } = await execa("sh", ["-c", "command -v bwrap"]);
  const lax = `#!/bin/bash\nargs=(); for arg; do args+=("$arg"); [ "$arg" != --unshare-all ] || args+=(--share-net); done`;
  await writeFile(join(bin, "bwrap"), `${lax}\nexec ${real} "\${args[@]}"`, { mode: 0o755 });
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await chooseSandbox({ wanted: "bubblewrap", directory: await newDirectory(), secretPaths: [] })).toEqual({
    kind: "missing",
    reason: expect.stringContaining("a test command could reach the server's loopback"),
  });
});
