import { z } from "zod";
import { imageName } from "../../config/image-name.ts";
import { confinedPlaces } from "../layout.ts";
import { runScript } from "../run-script.ts";
import { SandboxError } from "../sandbox.ts";
import type { Toolchains } from "../toolchains.ts";
import type { Containers } from "./containers.ts";
import { asClause, ask, type Engine, readJson } from "./engine.ts";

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
  GIT_CONFIG_VALUE_0: confinedPlaces.work,
};

/**
 * Finds an image that the engine already has. None is ever pulled: a repository could make the engine call any host,
 * with the operator's credentials, and fill the disk.
 */
export async function findImage({ program }: Engine, name: string): Promise<Image> {
  if (!imageName.test(name)) throw new SandboxError("`image` is not the name of an image, such as `python:3.13`.");
  const answer = await ask(program, ["image", "inspect", name]);
  if (answer.kind === "failed" && !/no such image|image not known|failed to find image/i.test(answer.cause)) {
    throw new SandboxError(`${program} could not look for the image \`${name}\`: ${answer.cause}.`);
  }
  const [found] = (answer.kind === "answered" && readJson(inspection, answer.stdout)) || [];
  if (!found) {
    throw new SandboxError(`The image \`${name}\` is not on the server. Run \`${program} pull ${name}\` there.`);
  }
  const variables = (found.Config?.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2));
  return { name, id: found.Id, env: Object.fromEntries(variables) };
}

/** Throws unless the image has every program that the app needs in all images. */
export async function checkPrograms(containers: Containers, { name, id }: Image): Promise<{ hasNode: boolean }> {
  const source = 'for program; do [ -x "$(command -v "$program")" ] || echo "$program"; done';
  const script = { source, args: [...required, "node"], maxBytes: 1024, timeoutMs: 120_000 };
  const { exitCode, stdout, stderr } = await runScript(script, new AbortController().signal, (argv) =>
    containers.invocation({ image: id, argv }),
  );
  const lacks = (programs: string[]): SandboxError =>
    new SandboxError(`The image \`${name}\` lacks ${programs.join(", ")}. Use one that has bash and git.`);
  if (exitCode !== 0 && /\/bin\/bash.*(no such file|not found|permission denied)/i.test(stderr))
    throw lacks(["/bin/bash"]);
  if (exitCode !== 0)
    throw new SandboxError(`The image \`${name}\` does not start: ${asClause(stderr) || "no answer"}.`);

  const absent = stdout.toString().split("\n");
  const needed = required.filter((program) => absent.includes(program));
  if (needed.length > 0) throw lacks(needed);
  return { hasNode: !absent.includes("node") };
}

/** A command also inherits the image's other variables. */
export function imageToolchains({ env }: Image): Toolchains {
  const moved = Object.entries(intoHome).filter(([name]) => name in env);
  return {
    paths: [],
    searchPath: (env.PATH ?? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin").split(":"),
    locale: "C.UTF-8",
    env: {
      ...Object.fromEntries(moved.map(([name, directory]) => [name, `${confinedPlaces.home}/${directory}`])),
      // Maven's image names root's home here, and Maven's wrapper takes the value for an argument.
      ...("MAVEN_CONFIG" in env && { MAVEN_CONFIG: "" }),
      ...(process.platform !== "linux" && trustWorkTree),
    },
  };
}
