import { afterAll, beforeEach, describe, expect } from "vitest";
import { chooseSandbox, type SandboxOptions } from "../../src/sandbox/choose-sandbox.ts";
import type { Checkout, RunOptions, Sandbox, Workspace } from "../../src/sandbox/sandbox.ts";
import type { SampleRepository } from "../git/sample-repository.ts";
import { useScratch } from "../git/scratch.ts";
import { bubblewrapMissing } from "./bubblewrap-available.ts";
import { containerMissing, testContainer } from "./container-available.ts";

const missing = { bubblewrap: bubblewrapMissing, container: containerMissing, none: null };

type Wanted = keyof typeof missing;

type Options = Pick<SandboxOptions, "limits" | "setup" | "agentDirectory">;

type Define = (backEnd: ReturnType<typeof useBackEnd>) => void;

export function onEachBackEnd(define: Define, options?: Options): void {
  onEachThatConfines(define, options);
  describe("none", () => define(useBackEnd("none", options)));
}

export function onEachThatConfines(define: Define, options?: Options): void {
  for (const name of ["bubblewrap", "container"] as const) describe(name, () => define(useBackEnd(name, options)));
}

/** Opens workspaces for the enclosing suite, and skips its tests where the back end cannot run. */
export function useBackEnd(wanted: Wanted, options?: Options) {
  const scratch = useScratch();
  const unavailable = missing[wanted];
  const opened: Workspace[] = [];
  let chosen: Promise<Sandbox> | undefined;
  beforeEach((context) => context.skip(unavailable !== null, unavailable ?? ""));
  afterAll(() => Promise.all(opened.map((workspace) => workspace.close())));

  async function choose(): Promise<Sandbox> {
    const choice = await chooseSandbox({
      wanted,
      directory: await scratch.newDirectory(),
      secretPaths: [],
      container: testContainer,
      ...options,
    });
    return choice.kind === "ready" ? choice.sandbox : expect.unreachable(choice.reason);
  }

  const sandbox = () => (chosen ??= choose());

  async function openAt(gitDir: string, commit: string, checkout: Partial<Checkout> = {}) {
    const { signal } = new AbortController();
    const workspace = await (await sandbox()).open({ gitDir, commit, env: {}, signal, ...checkout });
    opened.push(workspace);
    const run = (command: string, options: Partial<RunOptions> = {}) =>
      workspace.run(command, { timeoutMs: 60_000, ...options });
    /** Runs commands that must all pass, and returns their output. */
    const sh = async (command: string, options: Partial<RunOptions> = {}) => {
      const result = await run(`set -e\n${command}`, options);
      expect(result.exitCode, result.output).toBe(0);
      return result.output;
    };
    return { workspace, run, sh };
  }

  async function openRepository(repository: SampleRepository, checkout: Partial<Checkout> = {}) {
    const clone = await scratch.cloneOf(repository);
    return { clone, base: repository.head, ...(await openAt(clone.gitDir, repository.head, checkout)) };
  }

  async function open(files: Record<string, string> = {}, checkout: Partial<Checkout> = {}) {
    return openRepository(await scratch.newRepository(files), checkout);
  }

  return { ...scratch, wanted, unavailable, sandbox, open, openAt, openRepository };
}
