import { z } from "zod";
import { defaultImage, imageName } from "./image-name.ts";
import { type Environment, givenIn, list, oneOf, type Read, readVariables, whole } from "./variables.ts";

export type SandboxSettings = {
  wanted: "auto" | "bubblewrap" | "container" | "none";
  /** `image` serves the repositories that name none. With no `engine`, the first that works is used. */
  container: { engine?: "podman" | "docker"; image: string };
  limits: { memoryMb: number; processes: number };
  /** For setup commands alone: the private hosts that they may reach, and a private registry's variables. */
  setup: { hosts: string[]; env: Record<string, string> };
};

export const sandboxVariables = z.object({
  PLANFIRST_SANDBOX: oneOf("auto", "bubblewrap", "container", "none").default("auto"),
  PLANFIRST_CONTAINER_ENGINE: oneOf("podman", "docker").optional(),
  PLANFIRST_IMAGE: z
    .string()
    .regex(imageName, `must be the name of an image, such as ${defaultImage}.`)
    .default(defaultImage),
  PLANFIRST_MAX_MEMORY_MB: whole("a whole number of megabytes")
    .refine(
      (megabytes) => megabytes >= 1024,
      "must be at least 1024. With much less, Node 24 cannot start in the sandbox.",
    )
    .default(8192),
  PLANFIRST_MAX_PROCESSES: whole("a whole number above 0").default(2048),
  PLANFIRST_SETUP_HOSTS: list(
    /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i,
    "hosts, such as npm.internal or 10.0.0.7:4873",
  ).default([]),
  PLANFIRST_SETUP_ENV: list(/^[A-Za-z_][^=]*$/, "names of variables, such as NPM_CONFIG_REGISTRY").default([]),
});

/** `own` names the app's other variables, which no setup command may be given. */
export function readSandboxSettings(environment: Environment, own: string[]): Read<SandboxSettings> {
  const read = readVariables(sandboxVariables, environment);
  if (read.kind === "invalid") return read;
  const env = read.settings;
  const given = givenIn(environment);
  const problems = env.PLANFIRST_SETUP_ENV.flatMap((name) => setupVariableProblem(name, given, own) ?? []);
  if (problems.length > 0) return { kind: "invalid", problems };

  const settings = {
    wanted: env.PLANFIRST_SANDBOX,
    container: { engine: env.PLANFIRST_CONTAINER_ENGINE, image: env.PLANFIRST_IMAGE },
    limits: { memoryMb: env.PLANFIRST_MAX_MEMORY_MB, processes: env.PLANFIRST_MAX_PROCESSES },
    setup: {
      hosts: env.PLANFIRST_SETUP_HOSTS,
      env: Object.fromEntries(env.PLANFIRST_SETUP_ENV.map((name) => [name, given[name] ?? ""])),
    },
  };
  return { kind: "valid", settings };
}

function setupVariableProblem(name: string, given: Environment, own: string[]): string | null {
  if (own.includes(name)) {
    return `PLANFIRST_SETUP_ENV names ${name}, which is the server's own. Take it out.`;
  }
  return name in given
    ? null
    : "PLANFIRST_SETUP_ENV names a variable that is not set. List names, not values, and set each.";
}
