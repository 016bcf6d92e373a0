import { z } from "zod";
import { type Environment, givenIn, list, oneOf, type Read, readVariables, whole } from "./variables.ts";

/** `[host[:port]/]path[:tag][@digest]`. Nothing that matches is an option to a program, or means anything to a shell. */
export const imageName =
  /^(?=.{1,400}$)(?:[a-zA-Z\d][a-zA-Z\d.-]*(?::\d+)?\/)?[a-z\d][a-z\d._-]*(?:\/[a-z\d][a-z\d._-]*)*(?::\w[\w.-]*)?(?:@sha256:[a-f\d]{64})?$/;

/** Unlike the slim image, this one has git, and the compilers and Python that many packages need to install. */
export const defaultImage = "node:24-bookworm";

const image = z.string().regex(imageName, `must be the name of an image, such as ${defaultImage}.`);
const hostAndPort = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i;

export const sandboxVariables = z.object({
  PLANFIRST_SANDBOX: oneOf("auto", "bubblewrap", "container", "none").default("auto"),
  PLANFIRST_CONTAINER_ENGINE: oneOf("podman", "docker").optional(),
  PLANFIRST_IMAGE: image.default(defaultImage),
  PLANFIRST_MAX_MEMORY_MB: whole("a whole number of megabytes")
    .refine((size) => size >= 1024, "must be at least 1024. With much less, Node 24 cannot start in the sandbox.")
    .default(8192),
  PLANFIRST_MAX_PROCESSES: whole("a whole number above 0").default(2048),
  PLANFIRST_AGENT_DIR: z
    .string()
    .regex(/^\/[^:,"]+$/, "must be an absolute path with no colon, comma or quotation mark, such as /srv/agents.")
    .optional(),
  PLANFIRST_SETUP_HOSTS: list(hostAndPort, "hosts, such as npm.internal or 10.0.0.7:4873").default([]),
  PLANFIRST_SETUP_ENV: list(/^[A-Za-z_][^=]*$/, "names of variables, such as NPM_CONFIG_REGISTRY").default([]),
});

export type SandboxSettings = z.infer<ReturnType<typeof sandboxSettings>>;
const sandboxSettings = (given: Environment) =>
  sandboxVariables.transform((env) => ({
    wanted: env.PLANFIRST_SANDBOX,
    /** `image` serves the repositories that name none. With no `engine`, the first that works is used. */
    container: { engine: env.PLANFIRST_CONTAINER_ENGINE, image: env.PLANFIRST_IMAGE },
    limits: { memoryMb: env.PLANFIRST_MAX_MEMORY_MB, processes: env.PLANFIRST_MAX_PROCESSES },
    agentDirectory: env.PLANFIRST_AGENT_DIR,
    /** For setup commands alone: the private hosts that they may reach, and a private registry's variables. */
    setup: {
      hosts: env.PLANFIRST_SETUP_HOSTS,
      env: Object.fromEntries(env.PLANFIRST_SETUP_ENV.map((name) => [name, given[name] ?? ""])),
    },
  }));

/** `own` names the app's other variables, which no setup command may be given. */
export function readSandboxSettings(environment: Environment, own: string[]): Read<SandboxSettings> {
  const given = givenIn(environment);
  const read = readVariables(sandboxSettings(given), given);
  if (read.kind === "invalid") return read;
  const problems = Object.keys(read.settings.setup.env).flatMap((name) => {
    if (own.includes(name)) return `PLANFIRST_SETUP_ENV names ${name}, which is the server's own. Take it out.`;
    if (name in given) return [];
    return "PLANFIRST_SETUP_ENV names a variable that is not set. List names, not values, and set each.";
  });
  return problems.length > 0 ? { kind: "invalid", problems } : read;
}
