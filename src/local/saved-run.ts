import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { branchPrefixOf } from "../config/settings.ts";
import { slugOf } from "../run/begin-run.ts";
import { lockFile } from "../store/sqlite.ts";
import { digest } from "../text/digest.ts";
import { short } from "../text/wording.ts";
import {
  type BranchName,
  type BranchState,
  createBranch,
  type LocalBranch,
  localBranch,
  workTreeOf,
} from "./branch.ts";
import type { PlanOnDisk } from "./plan-file.ts";
import { type UserRepository, userGit } from "./repository.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop } from "./terminal.ts";

const sha = z.string().regex(/^[0-9a-f]{40}$/);
const savedSchema = z.object({ base: sha, head: sha, name: z.string().nullable() });

/** What `implement` keeps of one plan's run, below `.git/planfirst`, until that run is done. */
export type SavedRun = {
  branch: LocalBranch;
  /** Undefined if another command is working on this plan: this one then has a run of its own, which is not kept. */
  databaseFile: string | undefined;
  close(keep: boolean): Promise<void>;
};

export async function openSavedRun(session: Session, plan: PlanOnDisk, restart: boolean): Promise<SavedRun> {
  const slug = slugOf(plan.name.replace(/\.md$/i, "")) || "plan";
  const directory = join(session.repository.commonDir, "planfirst", `${slug}-${digest(plan.file)}`);
  return openIn(directory, session, { prefix: branchPrefixOf(session.settings), slug }, restart).catch(
    (error: unknown) => {
      const why = error instanceof z.ZodError ? "branch.json is damaged" : String(error);
      const wayOut = "Make it writable, or delete it and its .lock file to begin a new run. No branch is lost by that.";
      throw new Stop(BLOCKED, `The run's state in ${directory} cannot be used (${why}). ${wayOut}`);
    },
  );
}

async function openIn(directory: string, session: Session, wanted: BranchName, restart: boolean): Promise<SavedRun> {
  const { repository, terminal } = session;
  const fresh: BranchState = { base: repository.head, head: repository.head, name: null };
  await mkdir(dirname(directory), { recursive: true, mode: 0o700 });
  const unlock = lockFile(`${directory}.lock`);
  if (!unlock) {
    terminal.say("Another command is working on this plan. This one has a run of its own, which is not kept.");
    const branch = localBranch(session, fresh, { wanted, onMove: async () => {} });
    return { branch, databaseFile: undefined, close: async () => {} };
  }

  const stateFile = join(directory, "branch.json");
  const save = (state: BranchState): Promise<void> => writeFileAtomic(stateFile, JSON.stringify(state));
  const forget = (): Promise<void> => rm(directory, { recursive: true, force: true });
  const saved = restart ? null : await readFile(stateFile, "utf8").catch(() => null);
  const earlier = saved === null ? null : await whereToGoOn(session, savedSchema.parse(JSON.parse(saved)), wanted);
  if (!earlier) await forget();
  await mkdir(directory, { recursive: true });
  await save(earlier ?? fresh);
  // A branch that is checked out is never moved.
  const forks = earlier?.name != null && (await workTreeOf(repository, earlier.name)) !== "";
  return {
    branch: localBranch(session, earlier ?? fresh, { wanted, forks, onMove: save }),
    databaseFile: join(directory, "planfirst.db"),
    close: async (keep) => (keep ? unlock() : forget().finally(unlock)),
  };
}

/** Null if the run is to begin again: its branch was deleted, or it has none and the user has moved to another commit. */
async function whereToGoOn(
  { repository, terminal }: Session,
  saved: BranchState,
  wanted: BranchName,
): Promise<BranchState | null> {
  const { base, name } = saved;
  const head = await commitAt(repository, name === null ? saved.head : `refs/heads/${name}`);
  if (head === null || (name === null && base !== repository.head)) return null;
  terminal.say(`Going on with the run that began at ${short(base)}. --restart begins a new one.`);
  if (repository.head === base || repository.head === head) return { base, head, name };
  const builtOn = (await userGit(repository.root, ["merge-base", "--is-ancestor", head, repository.head])).ok;
  if (builtOn) return { base, head: repository.head, name: await createBranch(repository, wanted, repository.head) };
  terminal.say(`Your commit ${short(repository.head)} is not part of that run. To have it, merge it into ${name}.`);
  return { base, head, name };
}

async function commitAt({ root }: UserRepository, revision: string): Promise<string | null> {
  const { ok, stdout } = await userGit(root, ["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]);
  return ok ? stdout : null;
}
