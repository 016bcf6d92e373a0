import { mkdir, mkdtemp, readdir, readFile, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished } from "vitest";
import { createRepository, git } from "../git/sample-repository.ts";
import { honestModel, files as sample } from "../journeys/sample.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { startScriptedModel } from "../scripted-model/server.ts";
import { byRole, type Roles } from "../world/script.ts";

type Options = { cwd?: string; env?: Record<string, string | undefined>; input?: string };

/** Someone with a repository, a model key and the compiled command, and with no git identity. */
export async function aUser({ files = {}, roles = {} }: { files?: Record<string, string>; roles?: Roles } = {}) {
  const { directory, head, remove } = await createRepository({ ...sample, ...files });
  const model = await startScriptedModel(byRole({ ...honestModel, ...roles }));
  const elsewhere = await realpath(await mkdtemp(join(tmpdir(), "planfirst-user-")));
  const tmp = join(elsewhere, "tmp");
  await mkdir(tmp);
  onTestFinished(() => Promise.all([remove(), model.close(), rm(elsewhere, { recursive: true, force: true })]));

  const environment = {
    PATH: process.env.PATH,
    HOME: elsewhere,
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: dirname(elsewhere),
    OPENAI_API_KEY: model.apiKey,
    OPENAI_BASE_URL: model.baseUrl,
    PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "bubblewrap",
  };

  /** In a process group of its own, as a shell would start it. */
  const start = (args: string[], { cwd = directory, env, input = "" }: Options = {}) =>
    execa(process.execPath, [inject("planfirst"), ...args], {
      cwd,
      env: { ...environment, ...env },
      extendEnv: false,
      input,
      detached: true,
      reject: false,
    });

  /** However a command ends, it leaves no temporary file and shows no key. */
  async function ended(child: ReturnType<typeof start>) {
    const { exitCode: status, stdout, stderr } = await child;
    expect(await readdir(tmp)).toEqual([]);
    expect(stdout + stderr).not.toContain(model.apiKey);
    return { status, stdout, stderr, json: () => JSON.parse(stdout) };
  }

  return {
    directory,
    elsewhere,
    head,
    model,
    environment,
    start,
    ended,
    run: (args: string[], options?: Options) => ended(start(args, options)),
    git: (...args: string[]) => git(directory, ...args),
    branches: async () => (await git(directory, "branch", "--format=%(refname:short)")).split("\n"),
    read: (path: string) => readFile(join(directory, path), "utf8"),
    /** A PATH on which no sandbox can be found. */
    async pathWithGitAlone() {
      const bin = join(elsewhere, "bin");
      await mkdir(bin);
      await symlink((await execa("sh", ["-c", "command -v git"])).stdout, join(bin, "git"));
      return bin;
    },
    async write(path: string, text: string) {
      await mkdir(dirname(join(directory, path)), { recursive: true });
      await writeFile(join(directory, path), text);
    },
  };
}
