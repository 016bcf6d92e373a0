import picomatch from "picomatch";
import type { FileChange, UnsupportedPath } from "../git/objects.ts";
import type { Break, PlannedFile } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import { changedTests, lostTests, notesOnTests } from "./changed-tests.ts";
import { isDeclaredBy } from "./doubts.ts";
import { filesRunBy, isLockFile, isNamedAsTest, isRunnerConfiguration, isTestFile, isWorkflow } from "./file-kinds.ts";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { scriptsIn, weakenedManifest } from "./weakened-manifest.ts";

export type Change = {
  /** Without what `Setup` changed. */
  changes: JudgedFile[];
  listed: PlannedFile[];
  breaks: Break[];
  planPath: string;
  protectedPaths: string[];
  /** The Verify commands. */
  commands: string[];
  /** The text of each of `rootManifests` that exists, before the change. */
  manifests: Record<string, string>;
};

/** Where a command such as `npm test` or `make check` finds out what to run. */
export const rootManifests = ["package.json", "Makefile"];

const verbs = { added: "added", modified: "changed", deleted: "deleted" };
const underDotGithub = /^\.github(?:\/|$)/i;
const testScript =
  /(?:^|\/)(?:run[_-]?)?tests?\.(?:sh|bash)$|(?:^|\/)run[_-]?tests?(?:\.\w+)?$|^(?:scripts?|bin)\/test$/;

/** What passing commands cannot show about a change, the most serious first. Old tests and probes are judged by running them. */
export function judgeChange(change: Change): Finding[] {
  if (change.changes.length === 0) {
    return [{ kind: "unchanged", message: "No file changed, so passing commands prove nothing." }];
  }
  const forbidden = change.changes.flatMap((file) => {
    const reason = whyForbidden(file, change);
    return reason === null ? [] : [findingOn("forbidden", file.path, reason)];
  });
  const judged = without(change.changes, forbidden).filter(({ path }) => !isLockFile(path));
  const unlisted = judged.filter(({ path }) => !isListed(path, change));

  const tests = changedTests(judged);
  const specific = [
    ...lostTests(tests, isDeclaredBy({ files: change.listed, breaks: change.breaks }, tests)),
    ...judged.flatMap((file) => weakenedManifest(file, isListed(file.path, change), change.commands)),
  ];
  const scripts = Object.entries(change.manifests).flatMap(([path, text]) => scriptsIn(path, text, change.commands));
  const commands = [...change.commands, ...scripts];
  const filesRun = filesRunBy(commands);
  const general = without(unlisted, specific).flatMap((file) => {
    const role = roleInVerification(file, { ...change, commands }, filesRun);
    if (role === null) return [];
    return [weakened(file.path, null, `${role} and was ${verbs[file.status]}, but the plan does not list it.`)];
  });
  const deviations = without(unlisted, [...specific, ...general]).map(({ path, status }) =>
    findingOn("deviation", path, `was ${verbs[status]}, but the plan does not list it.`),
  );
  return [...forbidden, ...specific, ...general, ...deviations, ...notesOnTests(tests)];
}

function whyForbidden({ path, status }: JudgedFile, change: Change): string | null {
  if (path === change.planPath) return "is the approved plan, which a task may not change.";
  if (isWorkflow(path)) return "is a workflow, which a task may not change.";
  if (path.split("/").includes("node_modules") && status === "added") {
    return "is in a folder of installed packages, where a task may not add files.";
  }
  if (isListed(path, change)) return null;
  if (underDotGithub.test(path)) return "is under `.github/`, where a task may change only the files that it lists.";
  if (isProtected(path, change.protectedPaths)) return "is protected, so a task may change it only if it lists it.";
  return null;
}

/** As in a .gitignore, a folder covers all that is in it, and a name without a slash matches at any depth. */
function isProtected(path: string, protectedPaths: string[]): boolean {
  return protectedPaths.some((pattern) => {
    const glob = pattern.replace(/^\.?\/|\/$/g, "") || "**";
    const anchored = /\/./.test(pattern) ? glob : `**/${glob}`;
    return picomatch.isMatch(path, [anchored, `${anchored}/**`], { dot: true, nonegate: true });
  });
}

/** Why an unlisted change to this file can make the Verify commands prove less, if it can. */
function roleInVerification(file: JudgedFile, change: Change, filesRun: string[]): string | null {
  const { path, status } = file;
  if (isRunnerConfiguration(path, change.commands)) return "configures how tests or checks run";
  if (status === "added") return null;
  if (testScript.test(path)) return "runs the tests";
  return filesRun.includes(path) && !isTestFile(path) ? "is run by a Verify command" : null;
}

function isListed(path: string, { listed }: Change): boolean {
  return listed.some((planned) => covers(planned, path));
}

/** New files that the task does not list, apart from tests. Often they are what a command left behind. */
export function strayFiles(listed: PlannedFile[], changes: FileChange[]): string[] {
  return changes
    .filter(({ path, status }) => status === "added" && !isNamedAsTest(path) && !isLockFile(path))
    .flatMap(({ path }) => (listed.some((planned) => covers(planned, path)) ? [] : path));
}

function without(files: JudgedFile[], findings: Finding[]): JudgedFile[] {
  const paths = new Set(findings.flatMap((finding) => ("path" in finding ? [finding.path] : [])));
  return files.filter(({ path }) => !paths.has(path));
}

/** A command such as `npm test` passes just as well when the planned work, or its test, was never written. */
export function leftUndone(planned: PlannedFile[], changes: FileChange[]): Finding[] {
  if (!changes.some(({ path }) => planned.some((file) => covers(file, path)))) {
    return [{ kind: "unchanged", message: "No file that the task lists changed, so passing commands prove nothing." }];
  }
  return planned
    .filter(({ action, path }) => action !== "edit" && !changes.some((change) => change.path === path))
    .map(({ action, path }) => ({
      kind: "deviation",
      path,
      message: `The plan says to ${action} ${inBackticks(path)}, but the change does not touch it.`,
    }));
}

const where = { submodule: "lies in a submodule", lfs: "is stored with Git LFS" };

/** A commit would leave out what is in a submodule, and hold the bytes themselves where LFS expects a pointer. */
export function outOfReach({ path, reason }: UnsupportedPath): Finding {
  return findingOn("forbidden", path, `${where[reason]}, so the app cannot change it. A person must.`);
}

/** `sentence` continues after the file's path. */
function findingOn(kind: "forbidden" | "deviation", path: string, sentence: string): Finding {
  return { kind, path, message: `${inBackticks(path)} ${sentence}` };
}
