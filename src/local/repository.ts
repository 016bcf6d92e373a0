import { execa } from "execa";
import type { Sha } from "../git/objects.ts";
import { Stop, WRONG_CALL } from "./terminal.ts";

/** The user's own repository, as it stood when the command began. */
export type UserRepository = {
  root: string;
  /** Holds the objects and branches. Linked worktrees share it. */
  commonDir: string;
  head: Sha;
  /** Null on a detached head. */
  branch: string | null;
};

export type UserGitOutput = { ok: boolean; stdout: string; stderr: string };

/**
 * Runs git with the user's settings, but no hook and no refresh of the index. It has a process group of its own, so
 * Ctrl-C cannot cut a write in half.
 */
export async function userGit(cwd: string, args: string[], input: Buffer = Buffer.alloc(0)): Promise<UserGitOutput> {
  const quiet = ["--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
  const { failed, code, stdout, stderr } = await execa("git", [...quiet, ...args], {
    cwd,
    input,
    detached: true,
    reject: false,
  });
  if (code === "ENOENT") throw new Stop(WRONG_CALL, "git could not start. Install git 2.34 or newer.");
  return { ok: !failed, stdout, stderr };
}

export async function findRepository(cwd: string): Promise<UserRepository> {
  const [top, common, head, branch] = await Promise.all([
    userGit(cwd, ["rev-parse", "--show-toplevel"]),
    userGit(cwd, ["rev-parse", "--path-format=absolute", "--git-common-dir"]),
    userGit(cwd, ["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]),
    userGit(cwd, ["branch", "--show-current"]),
  ]);
  if (!top.ok) throw new Stop(WRONG_CALL, `Run planfirst in a git repository's work tree. Git says: ${top.stderr}`);
  if (!head.ok) {
    throw new Stop(WRONG_CALL, "This branch has no commit yet, and planfirst works from the last one. Commit first.");
  }
  if (head.stdout.length !== 40)
    throw new Stop(WRONG_CALL, "This repository uses SHA-256, which planfirst cannot read.");
  return { root: top.stdout, commonDir: common.stdout, head: head.stdout, branch: branch.stdout || null };
}

/** What differs from the last commit, untracked files included, from the root. */
export async function uncommittedPaths({ root }: UserRepository): Promise<string[]> {
  const { stdout } = await userGit(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return stdout.split("\0").flatMap((entry) => entry.slice(3) || []);
}

/** Where the user's `origin` is, without a user's name or a token. Empty if there is none. */
export async function originOf(root: string): Promise<string> {
  const { stdout } = await userGit(root, ["config", "--get", "remote.origin.url"]);
  return stdout.replace(/(?<=:\/\/)[^/]*@/, "");
}

/** A partial clone lacks the files of older commits, and can hand over only the one that is checked out. */
export async function isPartialClone({ root }: UserRepository): Promise<boolean> {
  return (await userGit(root, ["config", "--get-regexp", String.raw`^remote\..*\.promisor$`, "true"])).ok;
}
