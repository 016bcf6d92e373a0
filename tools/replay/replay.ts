import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { SandboxSettings } from "../../src/config/sandbox-settings.ts";
import { createClones } from "../../src/git/clones.ts";
import { commandsOf, setupOf } from "../../src/jobs/learn-setup.ts";
import { readChange } from "../../src/jobs/proof/read-change.ts";
import { originOf } from "../../src/local/repository.ts";
import { readRepositorySettings, userToolchainDirectory } from "../../src/local/session.ts";
import { changedTests } from "../../src/proof/changed-tests.ts";
import { isNamedAsTest, isTestFile, isWorkflow } from "../../src/proof/file-kinds.ts";
import { languageOf } from "../../src/proof/languages.ts";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import { shellWord } from "../../src/text/shell-word.ts";
import { type ReplayTask, startJobs } from "./jobs.ts";
import type { Replayed } from "./report.ts";
import { badVariants } from "./variants.ts";

type Options = {
  commits: number;
  from: string;
  seed: number;
  variants: boolean;
  setup?: string[];
  verify?: string;
  suite?: string;
  sandbox: SandboxSettings;
  signal: AbortSignal;
  onCommit(commit: Replayed): void;
};

const MAX_LOOKED_AT = 1_000;
const MAX_FILES = 15;
const MAX_DECLARATIONS = 4;

/** Replays the newest commits that change both code and tests, until enough of them pass their own commands. */
export async function replay(repository: string, options: Options): Promise<Replayed[]> {
  const { signal } = options;
  const git = async (...args: string[]): Promise<string> =>
    (await execa("git", ["-C", repository, ...args], { reject: false }).then(orCause)).stdout;
  const url = await git("rev-parse", "--path-format=absolute", "--git-common-dir");
  const log = await git(
    "log",
    "--no-merges",
    "--min-parents=1",
    "--no-renames",
    "--name-only",
    `-${MAX_LOOKED_AT}`,
    "--format=%x00%H %P %s",
    "--end-of-options",
    options.from,
  );
  const candidates = log.split("\0").slice(1).map(readEntry).filter(changesCodeAndTests);
  if (candidates.length === 0) throw new Error("No recent commit changes both code and tests.");

  const scratch = await realpath(await mkdtemp(join(tmpdir(), "planfirst-replay-")));
  try {
    const opened = await createClones(scratch).open({ repositoryId: 0, url, signal });
    const clone = { ...opened, url: await originOf(repository) };
    const newest = candidates[0].commit;
    await clone.fetch(newest);
    const own = await readRepositorySettings(clone, newest);
    const suite = options.suite ?? (await setupOf({ clone, settings: own }, newest)).tests.at(0);
    if (!suite) throw new Error("The repository's test command is not known. Give it with --suite.");
    const sandbox = await chooseSandbox({
      ...options.sandbox,
      directory: join(scratch, "workspaces"),
      toolchainDirectory: userToolchainDirectory(),
      secretPaths: [],
    });
    const jobs = await startJobs({ clone, sandbox, signal, settings: { ...own, setup: options.setup ?? own.setup } });

    const replayed: Replayed[] = [];
    try {
      for (const candidate of candidates) {
        const usable = replayed.filter(({ undeclared }) => undeclared.kind !== "failed").length;
        if (usable === options.commits || replayed.length - usable > options.commits) break;
        replayed.push(await replayCommit(candidate, jobs, { ...options, suite }));
        options.onCommit(replayed.at(-1));
      }
    } finally {
      await jobs.close();
    }
    return replayed;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function orCause<T extends { exitCode?: number; stderr: string }>(result: T): T {
  if (result.exitCode === 0) return result;
  throw new Error(`The repository cannot be read. ${result.stderr}`);
}

function readEntry(entry: string) {
  const [head, ...paths] = entry.trim().split(/\n+/);
  const [commit, parent, ...words] = head.split(" ");
  return { commit, parent, subject: words.join(" "), paths };
}

function changesCodeAndTests({ paths }: ReturnType<typeof readEntry>): boolean {
  const code = paths.filter((path) => languageOf(path));
  return paths.length <= MAX_FILES && code.some(isTestFile) && !code.every(isTestFile);
}

async function replayCommit(
  { commit, parent, subject }: ReturnType<typeof readEntry>,
  jobs: Awaited<ReturnType<typeof startJobs>>,
  { verify, suite, seed, ...wanted }: Options,
): Promise<Replayed> {
  const { clone } = jobs.context;
  await clone.fetch(commit);
  await clone.fetch(parent);
  // The app pushes no workflow, and a model writes no binary file.
  const files = (await readChange(clone, await clone.changes(parent, commit))).filter(
    ({ path, status, after }) => !isWorkflow(path) && (status === "deleted" || after !== null),
  );
  const texts = Object.fromEntries(files.map(({ path, after }) => [path, after]));
  const tests = changedTests(files).flatMap(({ file: { path, status }, after }) =>
    status !== "deleted" &&
    isTestFile(path) &&
    (after.tests.length > 0 || (isNamedAsTest(path) && !/-d\.ts$/.test(path)))
      ? path
      : [],
  );
  const actions = { added: "create", modified: "edit", deleted: "delete" } as const;
  const task: ReplayTask = {
    parent,
    files: files.map(({ path, status }) => ({ action: actions[status], path })),
    command: verify && tests.length > 0 ? verify.replace("{tests}", tests.map(shellWord).join(" ")) : suite,
    suite,
    breaks: [],
  };

  const { broken, ...undeclared } = await jobs.run(task, texts);
  let latest = { ...undeclared, broken };
  for (let round = 0; round < MAX_DECLARATIONS && latest.broken.length > 0; round++) {
    task.breaks = [...task.breaks, ...latest.broken];
    latest = await jobs.run(task, texts);
  }
  const variants: Replayed["variants"] = [];
  // A variant of a commit that is held anyway would show nothing.
  for (const variant of wanted.variants && latest.kind === "green"
    ? await badVariants(jobs.context, { ...task, commit, seed }, files)
    : []) {
    const { kind, why } = await jobs.run(task, { ...texts, ...variant.texts });
    if (kind !== "failed") variants.push({ name: variant.name, verdict: { kind, why } });
  }
  return {
    commit,
    subject,
    commands: [...commandsOf(await setupOf(jobs.context, commit)), task.command],
    undeclared,
    declared: { kind: latest.kind, why: latest.why },
    breaks: task.breaks,
    variants,
  };
}
