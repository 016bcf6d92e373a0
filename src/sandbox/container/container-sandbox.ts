import type { SetupCache } from "../cache/setup-cache.ts";
import { canaryProblem } from "../canary.ts";
import type { BackEnd, SetupAccess } from "../launcher.ts";
import type { Limits } from "../limits.ts";
import { type Sandbox, type SandboxChoice, SandboxError } from "../sandbox.ts";
import { openWorkspace } from "../workspace.ts";
import { Containers } from "./containers.ts";
import { type EngineName, engineNames, findEngine } from "./engine.ts";
import { checkPrograms, findImage, type Image, imageToolchains } from "./image.ts";
import { createContainerLauncher } from "./launcher.ts";

/** `image` serves the repositories that name none. */
export type ContainerSettings = { engine?: EngineName; image: string };

type Options = ContainerSettings & { directory: string; limits: Limits; setup: SetupAccess; cache: SetupCache };

/** The first engine on which the operator's image passes the canary. */
export async function chooseContainerSandbox(options: Options): Promise<SandboxChoice> {
  const problems: string[] = [];
  let forOwnImages: Sandbox | undefined;
  for (const program of options.engine ? [options.engine] : engineNames) {
    const found = await findEngine(program);
    if (found.kind === "failed") {
      problems.push(`${program} does not work here: ${found.cause}.`);
      continue;
    }
    const containers = new Containers(found.engine, options.directory, options.limits);
    await containers.removeAbandoned();
    const backEndFor = provenBackEnds(containers, options);
    const sandbox: Sandbox = {
      name: program,
      confines: true,
      usesImage: true,
      open: async (checkout) =>
        openWorkspace(await backEndFor(checkout.image ?? options.image), checkout, options.cache),
    };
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

/** No image is used before it has passed the canary. A name is looked up each time, since a pull can move it. */
function provenBackEnds(containers: Containers, options: Options): (name: string) => Promise<BackEnd> {
  const byId = new Map<string, Promise<BackEnd>>();
  return async (name) => {
    const image = await findImage(containers.engine, name);
    const backEnd = byId.get(image.id) ?? prove(containers, image, options);
    byId.set(image.id, backEnd);
    return backEnd.catch((error: unknown) => {
      byId.delete(image.id);
      throw error;
    });
  };
}

async function prove(containers: Containers, image: Image, options: Options): Promise<BackEnd> {
  const { directory, setup } = options;
  const images = { command: image.id, bridge: (await imageWithNode(containers, image, options.image)).id };
  const launcher = await createContainerLauncher(containers, images, directory);
  const backEnd = { launcher, toolchains: imageToolchains(image), imageId: image.id, directory, setup };
  const problem = await canaryProblem(backEnd);
  if (problem === null) return backEnd;
  throw new SandboxError(`${launcher.name} does not work with the image \`${image.name}\`: ${problem}.`);
}

async function imageWithNode(containers: Containers, image: Image, fallback: string): Promise<Image> {
  if ((await checkPrograms(containers, image)).hasNode) return image;
  if (image.name !== fallback) return imageWithNode(containers, await findImage(containers.engine, fallback), fallback);
  throw new SandboxError(
    `The image \`${fallback}\` lacks Node, which carries setup's network. Change PLANFIRST_IMAGE.`,
  );
}
