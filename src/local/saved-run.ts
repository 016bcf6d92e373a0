import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { slugOf } from "../run/begin-run.ts";
import { lockFile } from "../store/sqlite.ts";
import { digest } from "../text/digest.ts";
import { short } from "../text/wording.ts";
import { type BranchState, createBranch, type LocalBranch, localBranch } from "./branch.ts";
import type { PlanOnDisk } from "./plan-file.ts";
import { type UserRepository, userGit } from "./repository.ts";
import type { Session } from "./session.ts";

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
  const { repository } = session;
  const slug = slugOf(plan.name.replace(/\.md$/i, "")) || "plan";
  const fresh: BranchState = { base: repository.head, head: repository.head, name: null };
  const directory = join(repository.commonDir, "planfirst", `${slug}-${digest(plan.file)}`);
  await mkdir(join(repository.commonDir, "planfirst"), { recursive: true, mode: 0o700 });
  const unlock = lockFile(`${directory}.lock`);
  if (!unlock) {
    const branch = localBranch(session, fresh, { slug, onMove: async () => {} });
    return { branch, databaseFile: undefined, close: async () => {} };
  }

  const stateFile = join(directory, "branch.json");
  const save = (state: BranchState): Promise<void> => writeFileAtomic(stateFile, JSON.stringify(state));
  const forget = (): Promise<void> => rm(directory, { recursive: true, force: true });
  const saved = restart ? null : await readFile(stateFile, "utf8").catch(() => null);
  const earlier = saved === null ? null : await whereToGoOn(session, savedSchema.parse(JSON.parse(saved)), slug);
  if (!earlier) await forget();
  await mkdir(directory, { recursive: true });
  await save(earlier ?? fresh);
  return {
    branch: localBranch(session, earlier ?? fresh, { slug, onMove: save }),
    databaseFile: join(directory, "planfirst.db"),
    close: async (keep) => (keep ? unlock() : forget().finally(unlock)),
  };
}

/** Null if the run is to begin again: its branch was deleted, or it has none and the user has moved to another commit. */
async function whereToGoOn(
  { repository, terminal }: Session,
  saved: BranchState,
  slug: string,
): Promise<BranchState | null> {
  const { base, name } = saved;
  const head = await commitAt(repository, name === null ? saved.head : `refs/heads/${name}`);
  if (head === null || (name === null && base !== repository.head)) return null;
  terminal.say(`Going on with the run that began at ${short(base)}. --restart begins a new one.`);
  if (name === null) return saved;
  // A branch that is checked out is never moved. Once the user works on top of it, the run goes on from there.
  const builtOn = (await userGit(repository.root, ["merge-base", "--is-ancestor", head, repository.head])).ok;
  if (!builtOn || (head === repository.head && name !== repository.branch)) return { base, head, name };
  return { base, head: repository.head, name: await createBranch(repository, slug, repository.head) };
}

async function commitAt({ root }: UserRepository, revision: string): Promise<string | null> {
  const { ok, stdout } = await userGit(root, ["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]);
  return ok ? stdout : null;
}
