import type { Break, PlannedFile } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import { counted } from "../text/wording.ts";
import { type TestChange, testNames, wasRead } from "./changed-tests.ts";
import { isNamedAsTest, isTestFile } from "./file-kinds.ts";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { languageOf } from "./languages.ts";
import { counts, type OldTestResult, type Probing, type Proof } from "./proof.ts";

export function declares(breaks: Break[], path: string): boolean {
  return breaks.some((each) => covers({ action: "edit", path: each.path }, path));
}

/** Whether the plan says that a file's old tests stop being true: under Breaks, or by deleting them for good. */
export function isDeclaredBy(
  plan: { breaks: Break[]; files: PlannedFile[] },
  changes: TestChange[],
): (path: string) => boolean {
  const deleted = changes
    .filter(({ file, old }) => file.status === "deleted" && (old.length === 0 || old.some(({ now }) => !now)))
    .map(({ file }) => file.path)
    .filter((path) => plan.files.some((planned) => planned.action === "delete" && planned.path === path));
  return (path) => deleted.includes(path) || declares(plan.breaks, path);
}

/** Whether a task is meant to come with tests: it lists a test file, or a file in which it wrote some. */
export function listsTests(listed: PlannedFile[], changes: TestChange[]): boolean {
  const written = listed.filter(({ action }) => action !== "delete");
  return (
    written.some(({ path }) => isTestFile(path)) ||
    changes.some(({ file, fresh }) => fresh.length > 0 && written.some((planned) => covers(planned, file.path)))
  );
}

const otherCode = /\.(?:c|cc|cpp|h|hpp|kt|scala|swift|dart|exs?|erl|hs|lua|pl|t|r|zig|clj|ml|fs|sh|bats|vue|svelte)$/i;

/** The changed code and tests that could not be read as syntax trees. */
export function unreadAmong(files: JudgedFile[]): string[] {
  return files
    .filter((file) => (languageOf(file.path) ? !wasRead(file) : isNamedAsTest(file.path) || otherCode.test(file.path)))
    .map(({ path }) => path);
}

/** What the runs leave for a maintainer to accept. */
export function doubtsAbout(
  { oldTests, probing }: Omit<Proof, "doubts">,
  listed: PlannedFile[],
  changes: TestChange[],
): Finding[] {
  const isUnplanned = (path: string): boolean =>
    !listed.some((planned) => covers(planned, path)) &&
    changes.some(({ file, effect }) => file.path === path && effect === "altered");
  const aboutOldTests = oldTests.flatMap((result) => {
    const { path, verdict, declared } = result;
    if (declared || verdict === "passes") return [];
    if (verdict === "fails") return [brokenBehaviour(result)];
    const sentence = "was changed although the plan does not list it, and no command runs its old version.";
    return isUnplanned(path) ? [weakened(path, null, sentence)] : [];
  });
  return [...aboutOldTests, ...uncaught(probing)];
}

function brokenBehaviour({ path, failing }: OldTestResult): Finding {
  const where = failing.length > 0 ? `, in ${testNames(failing.map((name) => ({ name })))}` : "";
  const message = `The old version of ${inBackticks(path)} fails against the new code${where}. So behaviour changed, and the plan does not say so under Breaks.`;
  return { kind: "broken", path, message };
}

function uncaught(probing: Probing | null): Finding[] {
  const results = probing?.kind === "probed" && !probing.skipped ? probing.results : [];
  const tried = results.filter(counts);
  const example = tried.find(({ verdict }) => verdict === "survived") ?? tried[0] ?? results[0];
  if (!example || tried.some(({ verdict }) => verdict === "caught")) return [];
  const { path, line, fault, verdict } = example;
  const outcome =
    verdict === "survived"
      ? "They still pass"
      : verdict === "old-tests"
        ? "Only older tests fail"
        : "The commands stop before any test fails";
  const message = `The task's tests caught none of ${counted(tried.length || results.length, "small fault")} in the changed lines. ${outcome} if ${fault}, on line ${line} of ${inBackticks(path)}.`;
  return [{ kind: "untested", path, line, message }];
}
