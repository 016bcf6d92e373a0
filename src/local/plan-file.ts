import { constants, createReadStream, lstatSync } from "node:fs";
import { access, mkdir, realpath, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import { settingsPath } from "../config/settings.ts";
import { repositoryPath } from "../git/files.ts";
import { MAX_PLAN_BYTES } from "../plan/parse-plan.ts";
import { describeProblem } from "../plan/problems.ts";
import { isWithin } from "../sandbox/toolchains.ts";
import { decodeText, utf8MarkOf } from "../text/decode.ts";
import type { UserRepository } from "./repository.ts";
import { BLOCKED, Stop, WRONG_CALL } from "./terminal.ts";

/** A plan as it is on disk. `path` is from the repository's root, and null for a file outside it. */
export type PlanOnDisk = { file: string; name: string; path: string | null; text: string };

const FAILURES: Partial<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a directory",
  ENOTDIR: "a file is in the way",
  EACCES: "permission is denied",
};

function causeOf({ code = "", message }: NodeJS.ErrnoException): string {
  return FAILURES[code] ?? message;
}

export async function readPlanFile({ root }: UserRepository, given: string): Promise<PlanOnDisk> {
  const unreadable = (error: Error): never => {
    throw new Stop(WRONG_CALL, `Cannot read ${given}: ${causeOf(error)}.`);
  };
  const file = await realpath(given).catch(unreadable);
  const bytes = await buffer(createReadStream(file, { end: MAX_PLAN_BYTES })).catch(unreadable);
  if (bytes.length > MAX_PLAN_BYTES) throw new Stop(BLOCKED, `${given} is larger than 64 KB, the limit for a plan.`);
  const decoded = decodeText(bytes);
  if (decoded.kind === "undecodable") {
    throw new Stop(BLOCKED, `Cannot read ${given}. ${describeProblem({ ...decoded, severity: "error" })}`);
  }
  const inside = repositoryPath(relative(root, file));
  // Decoding drops a byte-order mark, which a revision must keep.
  const text = utf8MarkOf(bytes) + decoded.text;
  return { file, name: basename(file), path: inside.kind === "path" ? inside.path : null, text };
}

/** Asked before the planner starts, so that no plan is paid for that cannot be saved. */
export async function checkPlanDir({ root }: UserRepository, planDir: string): Promise<void> {
  const refuse = (cause: string): never => {
    throw new Stop(BLOCKED, `No plan can be written into ${planDir}: ${cause}. Set planDir in ${settingsPath}.`);
  };
  let nearest = join(root, planDir);
  while (!exists(nearest)) nearest = dirname(nearest);
  await access(`${nearest}/`, constants.W_OK).catch((error: Error) => refuse(causeOf(error)));
  if (!isWithin(root, await realpath(nearest))) refuse("it is a link out of the repository");
}

function exists(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

/** The first of `stem.md`, `stem-2.md` and so on that is neither on disk nor among `committed`. */
export function freePlanPath({ root }: UserRepository, stem: string, committed: string[]): string {
  for (let number = 1; ; number++) {
    const path = `${stem}${number > 1 ? `-${number}` : ""}.md`;
    if (!committed.includes(path) && !exists(join(root, path))) return path;
  }
}

/** Never overwrites, even if another run takes the name at the same moment. Returns the path that it got. */
export async function createPlanFile(
  repository: UserRepository,
  stem: string,
  committed: string[],
  text: string,
): Promise<string> {
  await mkdir(dirname(join(repository.root, stem)), { recursive: true });
  for (;;) {
    const path = freePlanPath(repository, stem, committed);
    if (await writeNew(join(repository.root, path), text)) return path;
  }
}

/** False if the file exists. */
async function writeNew(file: string, text: string): Promise<boolean> {
  try {
    await writeFile(file, text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    await rm(file, { force: true });
    throw error;
  }
}
