import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { FileRefusal, WritableFiles } from "../git/files.ts";
import { gitFiles, isDirectory, isSymbolicLink, maxFileBytes, refusal, repositoryPath } from "../git/files.ts";
import { type GitOutput, isolatedGitEnvironment } from "../git/run-git.ts";
import { createDirectories } from "./directories.ts";
import type { BackEnd } from "./launcher.ts";
import { runCommand } from "./run-command.ts";
import { runProgram } from "./run-program.ts";
import type { Checkout, Workspace } from "./sandbox.ts";
import { copyTree, type HeldInstall } from "./shared-installs.ts";
import { failureReason, type RunScript, runScript } from "./supervise.ts";
import { checkOut, freezeWorkTree, resetTrackedFiles, restoreWorkTree, useScratchIndex } from "./work-tree.ts";

/** `root` is its directory on the host. */
export type OpenWorkspace = Workspace & { root: string };

/** A checkout with no setup of its own. It starts as `install` was left, and releases that when it is closed. */
export async function openWorkspace(
  backEnd: BackEnd,
  checkout: Checkout,
  install?: HeldInstall,
): Promise<OpenWorkspace> {
  const { launcher, toolchains } = backEnd;
  const below = install && (await launcher.canOverlay?.()) ? install.root : undefined;
  const directories = await createDirectories(backEnd.directory);
  const objects = resolve(checkout.gitDir, "objects");
  const host = { ...directories.paths, objects, toolchains: backEnd.toolchainDirectory, below };
  const inside = launcher.inside(host);
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();

  /** Lets `close` abort the work and wait for it, so that nothing writes to a directory while it is removed. */
  function track<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const promise = work(AbortSignal.any([checkout.signal, closing.signal])).finally(() => running.delete(promise));
    running.add(promise);
    return promise;
  }

  async function close(): Promise<void> {
    if (closing.signal.aborted) return;
    closing.abort(new Error("The workspace is closed."));
    await Promise.allSettled(running);
    await directories.remove();
    await install?.release();
  }

  // It names nothing that a command could have written, such as the home or `.venv`.
  const scriptEnvironment = {
    ...isolatedGitEnvironment,
    PATH: toolchains.searchPath.join(":"),
    TMPDIR: inside.tmp,
    LC_ALL: toolchains.locale,
    GIT_DIR: inside.trustedGit,
    GIT_WORK_TREE: inside.work,
  };
  const script: RunScript = (script) => {
    const launch = { env: scriptEnvironment, readOnly: !script.writes, trustedGit: true };
    return track((signal) => runScript(script, signal, (argv) => launcher.hostProcess(host, { ...launch, argv })));
  };

  const run: Workspace["run"] = (command, options) =>
    track((signal) => {
      const env = { ...options.env, ...checkout.env };
      return runCommand(backEnd, host, command, { ...options, env, onRefusal: checkout.onRefusal, signal });
    });

  try {
    if (install) {
      // With the install's index, the checkout only has to write the files that differ.
      await cp(join(install.root, "git/index"), join(host.trustedGit, "index"), { preserveTimestamps: true });
      const copied = below ? [] : (["work", "home"] as const);
      for (const name of copied) await copyTree(join(install.root, name), host[name], checkout.signal);
    }
    await checkOut(checkout, host, inside.objects, script);
  } catch (error) {
    await directories.remove();
    throw error;
  }

  let leftovers = new Set<string>();
  return {
    // A file that is written on purpose is part of the change, even if setup made it first.
    files: workspaceFiles(script, inside.work, (path) => leftovers.delete(Buffer.from(path).toString("latin1"))),
    root: directories.root,
    directory: inside.work,
    run,
    attach: (program) =>
      track((signal) =>
        runProgram(backEnd, host, { ...program, signal: AbortSignal.any([signal, program.signal]) }, checkout.env),
      ),
    async forgetChanges() {
      leftovers = await resetTrackedFiles(script);
    },
    freeze: (base) => freezeWorkTree(script, base, leftovers, checkout.planned ?? []),
    async restore(tree) {
      leftovers = await restoreWorkTree(script, tree, leftovers);
    },
    close,
  };
}

const exitCodes = { missing: 70, link: 71, directory: 72, special: 73 };

/** No part of the path may be a link: one could lead out of the work tree, or into `.git`. */
const inspectPath = `
rest=$1/ walked=.
while [ -n "$rest" ]; do
  walked=$walked/\${rest%%/*} rest=\${rest#*/}
  if [ -L "$walked" ]; then printf '%s\\0' "$walked"; readlink -n "$walked"; exit ${exitCodes.link}; fi
done
if [ -d "./$1" ]; then exit ${exitCodes.directory}; fi
if [ -e "./$1" ] && [ ! -f "./$1" ]; then exit ${exitCodes.special}; fi`;

const readScript = `${inspectPath}
[ -e "./$1" ] || exit ${exitCodes.missing}
exec head -c ${maxFileBytes + 1} "./$1"`;

/** A container engine can lose the output of a process that ends before it has read its input. */
const writeScript = `trap 'cat > /dev/null' EXIT${inspectPath}
mkdir -p "$(dirname "./$1")"
cat > "./$1"`;

/** Runs git on an index of the files that exist now. `grep --untracked` would miss tracked files that are ignored. */
const gitScript = `${useScratchIndex}
git add --all --intent-to-add --ignore-errors 2>/dev/null || true
git "$@"`;

/** Every access runs in the sandbox. `root` is the work tree as commands see it, and so as they print it. */
function workspaceFiles(run: RunScript, root: string, onWrite: (path: string) => void): WritableFiles {
  const toPath: typeof repositoryPath = (given) =>
    repositoryPath(`${given}/`.startsWith(`${root}/`) ? given.replace(root, ".") : given);

  async function read(path: string): Promise<Buffer | { kind: "missing" } | FileRefusal> {
    const output = await run({ source: readScript, args: [path] });
    if (output.exitCode === exitCodes.missing) return { kind: "missing" };
    return output.exitCode === 0 ? output.stdout : explain(output, "read", path);
  }

  return {
    ...gitFiles({ commit: null, git: (args, limits) => run({ source: gitScript, args, ...limits }), read }, toPath),
    async write(given, text) {
      const file = toPath(given);
      if (file.kind === "refused") return file;
      const output = await run({ source: writeScript, args: [file.path], input: Buffer.from(text), writes: true });
      if (output.exitCode !== 0) return explain(output, "write", file.path);
      onWrite(file.path);
      return { kind: "written" };
    },
  };
}

function explain(output: GitOutput, verb: string, path: string): FileRefusal {
  if (output.exitCode === exitCodes.directory) return isDirectory(path);
  if (output.exitCode === exitCodes.special) return refusal(`${path} is not a regular file.`);
  if (output.exitCode !== exitCodes.link) return refusal(failureReason(output, `${verb} ${path}`));
  const [link = "", target = ""] = output.stdout.toString().split("\0");
  return isSymbolicLink(link.slice("./".length), target);
}
