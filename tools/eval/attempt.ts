import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { git } from "../../test/git/sample-repository.ts";
import { implement, plan } from "./commands.ts";
import { runHiddenTests } from "./run-tests.ts";
import { type Score, score } from "./score.ts";
import { createRepositoryOf, type Task } from "./tasks.ts";

/** Each task gets a folder in `directory`, for its repository and its logs. */
export type Bench = { main: string; sandbox: Sandbox; directory: string; signal: AbortSignal };

/** Does what a user would who approves every plan unread, then asks the hidden tests. */
export async function attempt(task: Task, { main, sandbox, directory, signal }: Bench): Promise<Score> {
  const logs = join(directory, task.id);
  const repository = join(logs, "repository");
  const caller = { main, repository, logs, signal };
  const base = await createRepositoryOf(task.sample, repository);

  const planned = await plan(caller, task.request);
  if (planned.outcome !== "planned") return score(task.id, { planned });

  const text = await readFile(join(repository, planned.file), "utf8");
  const draft = { text, tasks: parsePlan(text).plan.tasks };
  const implemented = await implement(caller, planned.file);
  if (implemented.branch === null) return score(task.id, { planned, draft, implemented });

  const commit = await git(repository, "rev-parse", `refs/heads/${implemented.branch}`);
  const paths = await git(repository, "diff", "--name-only", "--no-renames", "-z", base, commit);
  const changed = paths.split("\0").filter((path) => path !== "" && path !== planned.file);
  const { passed, output } = await runHiddenTests(task, { sandbox, repository, commit, signal });
  await writeFile(join(logs, "hidden-tests.log"), output);
  return score(task.id, { planned, draft, implemented, branch: { changed, passed } });
}
