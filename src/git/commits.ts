import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import PQueue from "p-queue";
import { Secrets } from "../text/secrets.ts";
import type { Remote } from "./clones.ts";
import type { Sha } from "./objects.ts";
import { causeOf, git, tryGit } from "./run-git.ts";

const historyDepth = 50;

/**
 * The commits that a clone holds in full. An interrupted fetch can leave a commit without its files, so the proof is
 * a ref that is written afterwards, and never the object itself.
 *
 * Each kind of write has a queue. A lock file that a queued job meets therefore belongs to a process that was killed.
 */
export class Commits {
  readonly #gitDir: string;
  readonly #known = new Set<Sha>();
  readonly #downloads = new PQueue({ concurrency: 1 });
  readonly #refUpdates = new PQueue({ concurrency: 1 });

  constructor(gitDir: string) {
    this.#gitDir = gitDir;
  }

  async fetch(commit: Sha, remote: Remote): Promise<void> {
    if (await this.#has(commit)) return;
    await this.#downloads.add(async () => {
      if (this.#known.has(commit)) return;
      await rm(join(this.#gitDir, "shallow.lock"), { force: true });
      await download(this.#gitDir, commit, remote);
      await this.markComplete(commit);
    });
  }

  async markComplete(commit: Sha): Promise<void> {
    await this.#refUpdates.add(async () => {
      await rm(join(this.#gitDir, `${refOf(commit)}.lock`), { force: true });
      await git(this.#gitDir, ["update-ref", refOf(commit), commit]);
      this.#known.add(commit);
    });
  }

  async #has(commit: Sha): Promise<boolean> {
    if (this.#known.has(commit)) return true;
    const { exitCode } = await tryGit(this.#gitDir, ["show-ref", "--verify", "--quiet", refOf(commit)]);
    if (exitCode === 0) this.#known.add(commit);
    return exitCode === 0;
  }
}

function refOf(commit: Sha): string {
  return `refs/complete/${commit}`;
}

async function download(gitDir: string, commit: Sha, remote: Remote): Promise<void> {
  const overHttp = /^https?:\/\//i.test(remote.url);
  const source = remote.url.includes("://") ? remote.url : resolve(remote.url);
  const token = overHttp ? await remote.token() : "";
  const options = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules"];
  const output = await tryGit(gitDir, ["fetch", ...options, `--depth=${historyDepth}`, "--", source, commit], {
    env: {
      GIT_HTTP_LOW_SPEED_LIMIT: "1",
      GIT_HTTP_LOW_SPEED_TIME: "120",
      ...(token === "" ? {} : authorization(source, token)),
    },
  });
  if (output.exitCode === 0) return;
  // Git prints a server's error page, which may quote the request.
  throw new Error(
    new Secrets([token]).redact(`Commit ${commit} could not be fetched from ${source}: ${causeOf(output)}`),
  );
}

/** In the environment, the token stays out of the process list, the clone's configuration and git's traces. */
function authorization(url: string, token: string): Record<string, string> {
  return {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${new URL(url).origin}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${basicCredentials(token)}`,
  };
}

function basicCredentials(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString("base64");
}
