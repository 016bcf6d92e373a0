import { execa } from "execa";
import { z } from "zod";

export const engineNames = ["podman", "docker"] as const;

export type EngineName = (typeof engineNames)[number];

/** What the arguments of a container depend on. */
export type EngineTraits = {
  /** Not always the program's name: Podman can be installed as `docker`. */
  kind: EngineName;
  rootless: boolean;
  /** Whether it has a cgroup with which to count a container's processes. */
  countsProcesses: boolean;
};

export type ContainerEngine = EngineTraits & { program: EngineName };

export type EngineAnswer = { kind: "answered"; stdout: string } | { kind: "failed"; cause: string };

const answerWithinMs = 60_000;

/** How a client finds its engine. Its other variables stay behind, since Podman hands proxy settings to containers. */
const clientVariable =
  /^(PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|PODMAN|CONTAINERS?)_\w+)$/;

const podmanInfo = z
  .object({
    host: z.object({ cgroupControllers: z.array(z.string()).nullish(), security: z.object({ rootless: z.boolean() }) }),
  })
  .transform(({ host }): EngineTraits => {
    const countsProcesses = host.cgroupControllers?.includes("pids") ?? false;
    return { kind: "podman", rootless: host.security.rootless, countsProcesses };
  });

const dockerInfo = z
  .object({ ServerVersion: z.string().min(1), SecurityOptions: z.array(z.string()).nullish(), PidsLimit: z.boolean() })
  .transform((info): EngineTraits => {
    const rootless = info.SecurityOptions?.includes("name=rootless") ?? false;
    return { kind: "docker", rootless, countsProcesses: info.PidsLimit };
  });

export async function findEngine(
  program: EngineName,
): Promise<{ kind: "found"; engine: ContainerEngine } | { kind: "failed"; cause: string }> {
  const answer = await ask(program, ["info", "--format", "{{json .}}"]);
  if (answer.kind === "failed") return answer;
  const traits = readJson(z.union([podmanInfo, dockerInfo]), answer.stdout);
  if (traits === null) return { kind: "failed", cause: `\`${program} info\` describes no running engine` };
  return { kind: "found", engine: { ...traits, program } };
}

export async function ask(program: EngineName, args: string[]): Promise<EngineAnswer> {
  const options = { env: clientEnvironment(), extendEnv: false, timeout: answerWithinMs, reject: false };
  const { failed, code, timedOut, stdout, stderr, exitCode } = await execa(program, args, {
    ...options,
    stdin: "ignore",
  });
  if (!failed) return { kind: "answered", stdout };
  if (code === "ENOENT") return { kind: "failed", cause: "it is not installed" };
  return { kind: "failed", cause: timedOut ? "it does not answer" : asClause(stderr) || `exit code ${exitCode}` };
}

export function clientEnvironment(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => (clientVariable.test(name) ? [[name, value]] : [])),
  );
}

export function readJson<T>(schema: z.ZodType<T>, text: string): T | null {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

/** A client's complaint, fit to stand inside a sentence. */
export function asClause(stderr: string): string {
  return stderr.trim().replace(/\s+/g, " ").replace(/[.?]$/, "").slice(-500);
}
