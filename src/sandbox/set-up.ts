import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { SetupStep } from "../project/setup.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import { digest } from "../text/digest.ts";
import type { BackEnd } from "./launcher.ts";
import { type Checkout, type Sandbox, SetupError, type SetupRequest, type Workspace } from "./sandbox.ts";
import { createSharedInstalls, type Install, linkDownloadCaches } from "./shared-installs.ts";
import { type Provided, provideTools } from "./toolchain-installer.ts";
import { type OpenWorkspace, openWorkspace } from "./workspace.ts";

const MINUTE_MS = 60_000;

/** `Sandbox.open` for any back end: the toolchains, then the install, then the build. */
export function workspaceOpener(): (backEnd: BackEnd, checkout: Checkout) => ReturnType<Sandbox["open"]> {
  const installs = createSharedInstalls();
  const knownTools = new LRUCache<string, Provided>({ max: 1000 });

  async function toolsFor(backEnd: BackEnd, checkout: Checkout, setup: SetupRequest): Promise<Provided> {
    if (setup.tools.length === 0) return { tools: [], toolchains: backEnd.toolchains };
    const key = digest(checkout.gitDir, backEnd.imageId, setup.tools, setup.shared.key);
    const known = knownTools.get(key);
    if (known) return known;
    const workspace = await openWorkspace(backEnd, { ...checkout, commit: setup.shared.commit });
    const probe = (command: string, timeoutMs: number): Promise<CommandResult> => workspace.run(command, { timeoutMs });
    const options = { ...checkout, timeoutMs: setup.timeoutMs };
    const provided = await provideTools(backEnd, setup.tools, probe, options).finally(workspace.close);
    // So that what an operator mends is noticed by the time that they resume.
    if (!provided.tools.some(({ lack }) => lack)) knownTools.set(key, provided, { ttl: 10 * MINUTE_MS });
    return provided;
  }

  return async (plain, checkout) => {
    const { setup, gitDir, signal } = checkout;
    if (!setup) return openWorkspace(plain, checkout);
    const { tools, toolchains } = await toolsFor(plain, checkout, setup);
    const backEnd = { ...plain, toolchains };

    async function runAll(workspace: OpenWorkspace, steps: SetupStep[], timeoutMs: number): Promise<CommandResult[]> {
      const failed: CommandResult[] = [];
      for (const { command, mayFail, env } of steps) {
        const result = await workspace.run(command, { timeoutMs, network: true, env });
        if (!passed(result) && !mayFail) throw new SetupError(result, tools);
        if (!passed(result)) failed.push(result);
      }
      if (steps.length > 0) await workspace.forgetChanges();
      return failed;
    }

    const makeInstall = async (): Promise<Install> => {
      const workspace = await openWorkspace(backEnd, { ...checkout, commit: setup.shared.commit });
      return closingOnError(workspace, async () => {
        await installs.seed(gitDir, join(workspace.root, "home"), signal);
        return { root: workspace.root, failed: await runAll(workspace, setup.install, setup.timeoutMs) };
      });
    };

    // Unconfined, each workspace has a path of its own, which installs write into their files.
    const isShared = backEnd.launcher.confines && setup.install.length > 0;
    const key = digest(gitDir, backEnd.imageId, tools, checkout.env, setup.install, setup.shared.key);
    const trustedIn = setup.shared.isBase ? gitDir : null;
    const install = isShared ? await installs.take(key, trustedIn, makeInstall, signal) : undefined;
    const workspace = await openWorkspace(backEnd, checkout, install).catch(async (error: unknown) => {
      await install?.release();
      throw error;
    });
    return closingOnError(workspace, async (): Promise<Workspace> => {
      if (!backEnd.launcher.confines) {
        await linkDownloadCaches(join(backEnd.directory, "downloads"), join(workspace.root, "home"));
      }
      const failed = await runAll(
        workspace,
        install ? setup.build : [...setup.install, ...setup.build],
        setup.timeoutMs,
      );
      if (install && setup.build.length === 0) await workspace.forgetChanges();
      return { ...workspace, setUp: { tools, failed: [...(install?.failed ?? []), ...failed] } };
    });
  };
}

async function closingOnError<T>(workspace: Workspace, use: () => Promise<T>): Promise<T> {
  try {
    return await use();
  } catch (error) {
    await workspace.close();
    throw error;
  }
}
