import { LRUCache } from "lru-cache";
import { z } from "zod";
import { imageName } from "../../config/sandbox-settings.ts";
import { parseJsonAs } from "../../text/json.ts";
import { canaryProblem } from "../canary.ts";
import { type BackEnd, confinedPaths } from "../launcher.ts";
import type { ResourceLimits } from "../limits.ts";
import { type Sandbox, type SandboxChoice, SandboxError } from "../sandbox.ts";
import { workspaceOpener } from "../set-up.ts";
import { runScript } from "../supervise.ts";
import type { Toolchains } from "../toolchains.ts";
import { asClause, ask, type Containers, containersIn, type EngineName, engineNames, findEngine } from "./engine.ts";
import { createContainerLauncher } from "./launcher.ts";

/** `image` serves the repositories that name none. */
export type ContainerSettings = { engine?: EngineName; image: string };

type ContainerOptions = ContainerSettings &
  Pick<BackEnd, "directory" | "toolchainDirectory" | "agentDirectory" | "setup"> & { limits: ResourceLimits };

/** The first engine on which the operator's image passes the canary. */
export async function chooseContainerSandbox(options: ContainerOptions): Promise<SandboxChoice> {
  const problems: string[] = [];
  let forOwnImages: Sandbox | undefined;
  for (const program of options.engine ? [options.engine] : engineNames) {
    const found = await findEngine(program);
    if (found.kind === "failed") {
      problems.push(`${program} does not work here: ${found.cause}.`);
      continue;
    }
    const containers = containersIn(options.directory, found.engine, options.limits);
    await containers.removeAbandoned();
    // No image is used before it has passed the canary. A name is looked up each time, since a pull can move it.
    const tested = new LRUCache<string, BackEnd, Image>({
      max: 1000,
      fetchMethod: (_id, _stale, { context }) => testBackEnd(containers, context, options),
    });
    const backEndFor = (name: string): Promise<BackEnd> =>
      findImage(program, name).then((image) => tested.forceFetch(image.id, { context: image }));
    const openIn = workspaceOpener();
    const open: Sandbox["open"] = async (checkout) =>
      openIn(await backEndFor(checkout.image ?? options.image), checkout);
    const sandbox = { name: program, confines: true, usesImage: true, open };
    try {
      await backEndFor(options.image);
      return { kind: "ready", sandbox };
    } catch (error) {
      if (!(error instanceof SandboxError)) throw error;
      problems.push(error.message);
      forOwnImages ??= sandbox;
    }
  }
  const install = `Install and start Podman or Docker, and pull the image \`${options.image}\`.`;
  return { kind: "missing", reason: [...problems, ...(forOwnImages ? [] : [install])].join(" "), forOwnImages };
}

async function testBackEnd(containers: Containers, image: Image, options: ContainerOptions): Promise<BackEnd> {
  const { directory, toolchainDirectory, agentDirectory, setup } = options;
  const images = { command: image.id, bridge: (await imageWithNode(containers, image, options.image)).id };
  const launcher = await createContainerLauncher(containers, images, directory);
  const backEnd = {
    launcher,
    toolchains: imageToolchains(image),
    imageId: image.id,
    directory,
    toolchainDirectory,
    agentDirectory,
    setup,
  };
  const problem = await canaryProblem(backEnd);
  if (problem === null) return backEnd;
  throw new SandboxError(`${launcher.name} does not work with the image \`${image.name}\`: ${problem}.`);
}

/** The image itself if it has Node, and otherwise the operator's. */
async function imageWithNode(containers: Containers, image: Image, fallback: string): Promise<Image> {
  if ((await checkPrograms(containers, image)).hasNode) return image;
  const { program } = containers.engine;
  if (image.name !== fallback) return imageWithNode(containers, await findImage(program, fallback), fallback);
  const lack = `The image \`${fallback}\` lacks Node, which carries setup's network.`;
  throw new SandboxError(`${lack} Change PLANFIRST_IMAGE.`);
}

export type Image = { name: string; id: string; env: Record<string, string> };

const inspection = z.tuple([
  z.object({
    Id: z.string().regex(/^(sha256:)?[\da-f]{64}$/),
    Config: z.object({ Env: z.array(z.string()).nullish() }).nullish(),
  }),
]);

/** What the app's own scripts run, besides bash. */
const required = ["git", "grep", "cat", "cp", "dirname", "head", "ls", "mkdir", "readlink", "rm", "sleep"];

/** Official images point these at directories that are read-only here. */
const intoHome = { CARGO_HOME: ".cargo", GOPATH: "go", GEM_HOME: ".gem", BUNDLE_APP_CONFIG: ".bundle" };

/** A virtual machine's file sharing can show a mount as root's, and git refuses a repository of someone else's. */
const trustWorkTree = {
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "safe.directory",
  GIT_CONFIG_VALUE_0: confinedPaths.work,
};

/**
 * Finds an image that the engine already has. None is ever pulled: a repository could make the engine call any host,
 * with the operator's credentials, and fill the disk.
 */
async function findImage(program: EngineName, name: string): Promise<Image> {
  if (!imageName.test(name)) throw new SandboxError("`image` is not the name of an image, such as `python:3.13`.");
  const answer = await ask(program, ["image", "inspect", name]);
  if (answer.kind === "failed" && !/no such image|image not known|failed to find image/i.test(answer.cause)) {
    throw new SandboxError(`${program} could not look for the image \`${name}\`: ${answer.cause}.`);
  }
  const [found] = (answer.kind === "answered" && parseJsonAs(inspection, answer.stdout)) || [];
  if (!found) {
    throw new SandboxError(`The image \`${name}\` is not on the server. Run \`${program} pull ${name}\` there.`);
  }
  const variables = (found.Config?.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2));
  return { name, id: found.Id, env: Object.fromEntries(variables) };
}

/** Throws unless the image has every program that the app needs in all images. */
async function checkPrograms(containers: Containers, { name, id }: Image): Promise<{ hasNode: boolean }> {
  const source = 'for program; do [ -x "$(command -v "$program")" ] || echo "$program"; done';
  const script = { source, args: [...required, "node"], maxBytes: 1024, timeoutMs: 120_000 };
  const { exitCode, stdout, stderr } = await runScript(script, new AbortController().signal, (argv) =>
    containers.hostProcess({ image: id, argv }),
  );
  const lacks = (programs: string[]): SandboxError =>
    new SandboxError(`The image \`${name}\` lacks ${programs.join(", ")}. Use one that has bash and git.`);
  if (exitCode !== 0) {
    if (/\/bin\/bash.*(no such file|not found|permission denied)/i.test(stderr)) throw lacks(["/bin/bash"]);
    throw new SandboxError(`The image \`${name}\` does not start: ${asClause(stderr) || "no answer"}.`);
  }

  const absent = stdout.toString().split("\n");
  const needed = required.filter((program) => absent.includes(program));
  if (needed.length > 0) throw lacks(needed);
  return { hasNode: !absent.includes("node") };
}

/** A command also inherits the image's other variables. */
function imageToolchains({ env }: Image): Toolchains {
  const moved = Object.entries(intoHome).filter(([name]) => name in env);
  return {
    paths: [],
    searchPath: (env.PATH ?? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin").split(":"),
    locale: "C.UTF-8",
    env: {
      ...Object.fromEntries(moved.map(([name, directory]) => [name, `${confinedPaths.home}/${directory}`])),
      // Maven's image names root's home here, and Maven's wrapper takes the value for an argument.
      ...("MAVEN_CONFIG" in env && { MAVEN_CONFIG: "" }),
      ...(process.platform !== "linux" && trustWorkTree),
    },
  };
}
