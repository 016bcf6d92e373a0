import { resolve } from "node:path";
import { type SetupCache, setUp } from "./cache/setup-cache.ts";
import { createDirectories } from "./directories.ts";
import type { BackEnd } from "./launcher.ts";
import { runInWorkspace } from "./run-command.ts";
import { type RunScript, runScript, scriptEnvironment } from "./run-script.ts";
import type { Checkout, Workspace } from "./sandbox.ts";
import { Changes, checkOut } from "./work-tree.ts";
import { workspaceFiles } from "./workspace-files.ts";

export async function openWorkspace(backEnd: BackEnd, checkout: Checkout, cache: SetupCache): Promise<Workspace> {
  const { launcher, toolchains } = backEnd;
  const directories = await createDirectories(backEnd.directory);
  const host = { ...directories.paths, objects: resolve(checkout.gitDir, "objects") };
  const inside = launcher.inside(host);
  const lifetime = createLifetime(checkout.signal);

  const script: RunScript = (script) => {
    const env = scriptEnvironment(inside, toolchains);
    const launch = { env, readOnly: !script.writes, trustedGit: true };
    return lifetime.during((signal) =>
      runScript(script, signal, (argv) => launcher.hostProcess(host, { ...launch, argv })),
    );
  };

  const run: Workspace["run"] = (command, options) =>
    lifetime.during((signal) => runInWorkspace(backEnd, host, command, { ...options, env: checkout.env, signal }));

  const close = async (): Promise<void> => {
    await lifetime.end();
    await directories.remove();
  };

  try {
    await checkOut(checkout, host, inside, script);
  } catch (error) {
    await close();
    throw error;
  }

  const usesWhenFresh = lifetime.uses;
  const changes = new Changes(script);
  return {
    files: workspaceFiles(script, inside.work, (path) => changes.claim(path)),
    setUp: (setup) =>
      lifetime.during(async (signal) => {
        if (lifetime.uses > usesWhenFresh) throw new Error("Only a fresh workspace can be set up.");
        return setUp(cache, { backEnd, checkout, host, script, run, signal }, setup);
      }),
    run,
    forgetChanges: () => changes.forget(),
    freeze: (base) => changes.freeze(base),
    close,
  };
}

type Lifetime = {
  /** How much work has been started. */
  uses: number;
  during<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  /** Aborts what is running and waits for it, so that nothing writes to a directory while it is removed. */
  end(): Promise<void>;
};

function createLifetime(outer: AbortSignal): Lifetime {
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();
  return {
    uses: 0,
    during(work) {
      const promise = work(AbortSignal.any([outer, closing.signal])).finally(() => running.delete(promise));
      running.add(promise);
      this.uses++;
      return promise;
    },
    async end() {
      closing.abort(new Error("The workspace is closed."));
      await Promise.allSettled(running);
    },
  };
}
