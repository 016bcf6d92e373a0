// Toolchains that the server or the image lacks come from conda-forge, through micromamba. Each is installed once, in a
// sandbox that holds no repository, and every workspace gets it read-only.

import { existsSync } from "node:fs";
import { copyFile, mkdir, rename } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import PQueue from "p-queue";
import { coerce, Range, satisfies } from "semver";
import { type ToolRequest, tools } from "../project/tools.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { ProvidedTool } from "../run/setup-report.ts";
import { digest } from "../text/digest.ts";
import { quoteWord } from "../text/shell-word.ts";
import { createDirectories } from "./directories.ts";
import type { BackEnd } from "./launcher.ts";
import { runCommand } from "./run-command.ts";
import type { Checkout } from "./sandbox.ts";
import type { Toolchains } from "./toolchains.ts";

const NO_INSTALLER = 90;
const PROBE_TIMEOUT_MS = 120_000;

/** `toolchains` are the back end's, with what was installed in front. */
export type Provided = { tools: ProvidedTool[]; toolchains: Toolchains };

/** Runs a command in a checkout, because version managers choose by the repository's files. */
export type Probe = (command: string, timeoutMs: number) => Promise<CommandResult>;

type Options = Pick<Checkout, "signal" | "onRefusal"> & { timeoutMs: number };

/** A tool that cannot be had is reported, and stops nothing: the version that is there may do. */
export async function provideTools(
  backEnd: BackEnd,
  requests: ToolRequest[],
  probe: Probe,
  options: Options,
): Promise<Provided> {
  const provided: Provided = { tools: [], toolchains: backEnd.toolchains };
  const versionOf = async ({ name }: ToolRequest, { searchPath, env }: Toolchains): Promise<string | null> => {
    const variables = Object.entries({ ...env, PATH: searchPath.join(":") }).map((pair) => quoteWord(pair.join("=")));
    const run = await probe(`export ${variables.join(" ")}; ${tools[name]?.probe}`, PROBE_TIMEOUT_MS);
    if (!passed(run)) return null;
    return run.output.startsWith("/") ? "" : (coerce(run.output)?.version ?? "");
  };

  for (const request of requests) {
    const { name, ranges } = request;
    let version = await versionOf(request, provided.toolchains);
    if (version !== null && ranges.every((range) => satisfies(version ?? "", range))) {
      provided.tools.push({ name, version, lack: null });
      continue;
    }
    const installed = await installs.add(() => install(backEnd, request, options), { signal: options.signal });
    if ("prefix" in installed) {
      provided.toolchains = withTool(provided.toolchains, name, installed);
      version = await versionOf(request, provided.toolchains);
    }
    const cause = "cause" in installed ? installed.cause : version === null && "It was installed, but does not start.";
    provided.tools.push({ name, version, lack: cause ? { wanted: ranges.join(" and "), cause } : null });
  }
  return provided;
}

/** One at a time, so that jobs which want the same toolchain download it once. */
const installs = new PQueue({ concurrency: 1 });

/** Where a toolchain is for commands, and for the server. */
type Installed = { prefix: string; target: string };

function withTool(toolchains: Toolchains, name: string, { prefix, target }: Installed): Toolchains {
  // Older packages, such as Java 8, have no folder of their own.
  const homeAt = (path: string): string => (existsSync(join(target, path)) ? `${prefix}/${path}` : prefix);
  const homes = Object.entries(tools[name]?.homes ?? {}).map(([variable, path]) => [variable, homeAt(path)]);
  // Behind those installed before, since a package also brings the programs of its dependencies.
  const at = toolchains.searchPath.filter((bin) => bin.startsWith(join(prefix, ".."))).length;
  const searchPath = toolchains.searchPath.toSpliced(at, 0, `${prefix}/bin`);
  return { ...toolchains, searchPath, env: { ...toolchains.env, ...Object.fromEntries(homes) } };
}

/** npm's ranges as a conda package specification. */
export function specOf({ name, ranges }: ToolRequest): string {
  const bounds = (range: string): string[] =>
    new Range(range).set.map((all) =>
      all.map(({ operator, semver }) => `${operator || "=="}${semver.version.replace(/-0$/, "a0")}`).join(),
    );
  const choices = ranges.map(bounds).reduce((a, b) => a.flatMap((left) => b.map((right) => `${left},${right}`)), [""]);
  return `${tools[name]?.package} ${choices.map((each) => each.slice(1)).join("|")}`.trim();
}

async function install(
  backEnd: BackEnd,
  request: ToolRequest,
  options: Options,
): Promise<Installed | { cause: string }> {
  const { launcher, toolchainDirectory } = backEnd;
  const spec = specOf(request);
  const id = `${request.name}-${digest(spec, launcher.confines).slice(0, 10)}`;
  const { paths, remove } = await createDirectories(toolchainDirectory);
  try {
    const host = { ...paths, objects: join(paths.tmp, "objects"), toolchains: toolchainDirectory };
    const prefix = `${launcher.inside(host).toolchains}/${id}`;
    const target = join(toolchainDirectory, id);
    if (existsSync(target)) return { prefix, target };

    await mkdir(host.objects);
    const own = ownInstaller(launcher.confines);
    if (own) await copyFile(own, join(host.home, ".local/bin/micromamba"));
    const create = [
      "micromamba create --yes --quiet --root-prefix ~/mamba --override-channels --channel conda-forge",
      `--prefix ~/tool --relocate-prefix ${quoteWord(prefix)}${tools[request.name]?.alone ? " --no-deps" : ""}`,
    ];
    const command = `command -v micromamba > /dev/null || exit ${NO_INSTALLER}; ${create.join(" ")} ${quoteWord(spec)}`;
    const run = await runCommand(backEnd, host, command, { ...options, env: {}, network: true });
    if (run.exitCode === NO_INSTALLER) {
      return { cause: "Put micromamba on the server's PATH, and the app installs it; or install it there yourself." };
    }
    if (!passed(run)) return { cause: `micromamba could not install it: ${run.output.trim().slice(-400)}` };
    await rename(join(host.home, "tool"), target).catch((error: unknown) => {
      // Another process was quicker.
      if (!existsSync(target)) throw error;
    });
    return { prefix, target };
  } finally {
    await remove();
  }
}

/** The server's own micromamba is one file, which also runs in any Linux image. Elsewhere the image must have it. */
function ownInstaller(confined: boolean): string | undefined {
  if (confined && process.platform !== "linux") return undefined;
  const directories = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local/bin")];
  return directories.map((directory) => join(directory, "micromamba")).find((path) => existsSync(path));
}
