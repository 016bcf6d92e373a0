import { createReadStream } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { MAX_PLAN_BYTES, parsePlanBytes, type Repository } from "../plan/parse-plan.ts";
import type { ParsedPlan } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";

const READ_FAILURES: Partial<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a directory",
  EACCES: "permission is denied",
};

/** Prints the problems of a plan file. Returns the exit status: 0 without errors, 1 with errors, 2 if it cannot be read. */
export async function lint(file: string, options: { json?: boolean }): Promise<number> {
  let bytes: Uint8Array;
  try {
    // `end` is inclusive: one byte over the limit is enough to refuse a file of any size.
    bytes = await buffer(createReadStream(file, { end: MAX_PLAN_BYTES }));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    console.error(`Cannot read ${file}: ${READ_FAILURES[code] ?? message}.`);
    return 2;
  }
  const parsed = parsePlanBytes(bytes, await repositoryAround(file));
  console.log(options.json ? asJson(parsed) : asText(file, parsed));
  return parsed.plan ? 0 : 1;
}

/** The files of the work tree that holds `file`, committed or not. Undefined outside one, or without git. */
async function repositoryAround(file: string): Promise<Repository | undefined> {
  const cwd = dirname(await realpath(file).catch(() => file));
  // A repository's own settings could otherwise name a program for git to run.
  const list = "-c core.fsmonitor=false ls-files -z --full-name --cached --others --exclude-standard :/";
  const { failed, stdout } = await execa("git", list.split(" "), { cwd, reject: false });
  return failed ? undefined : { paths: stdout.split("\0").filter((path) => path !== "") };
}

function asJson({ plan, problems }: ParsedPlan): string {
  const tasks = plan?.tasks.map((task) => {
    const { id, title, files, dependsOn, estimatedLines, commands } = task;
    return { id, title, files, dependsOn, estimatedLines, commands };
  });
  return JSON.stringify({ plan: plan && { title: plan.title, tasks }, problems }, null, 2);
}

function asText(file: string, { problems }: ParsedPlan): string {
  if (problems.length === 0) return `${file}: no problems.`;
  const groups = (["error", "warning"] as const).flatMap((severity) => {
    const found = problems.filter((problem) => problem.severity === severity);
    if (found.length === 0) return [];
    const heading = `${file}: ${found.length} ${severity}${found.length === 1 ? "" : "s"}`;
    return [[heading, ...found.map((problem) => `  ${describeProblem(problem)}`)].join("\n")];
  });
  return groups.join("\n\n");
}
