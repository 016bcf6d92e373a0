import { testNames } from "../../proof/changed-tests.ts";
import { counts, type OldTestResult, type ProbeResult, type Proof } from "../../proof/proof.ts";
import { code, joined, type Optional, quote, sentences, series, strong, type Text, t } from "../../text/rich-text.ts";
import { counted, short } from "../../text/wording.ts";
import { disputes } from "../assess/attempts.ts";
import type { Review, Shown } from "../situation.ts";
import type { Annotation } from "../status.ts";
import { command } from "./evidence.ts";

// What was shown, in the few lines that checks, the summary and the terminal share.

const line = (title: string, ...text: Optional<Text>[]): Text => sentences(strong(`${title}:`), ...text);
const paths = (files: { path: string }[]): Text => series([...new Set(files.map(({ path }) => path))].map(code), 5);

/** Old tests and probes, over all of these changes. */
export function proofLines(shown: Shown[]): Text[] {
  const proofs = shown.flatMap(({ proof }) => proof ?? []);
  if (proofs.length === 0) return [];
  const isProbed = proofs.some(({ probing }) => probing !== null);
  return [
    line("Old tests", ...describeOldTests(proofs.flatMap(({ oldTests }) => oldTests))),
    ...(isProbed ? [line("Probes", ...describeProbes(shown))] : []),
  ];
}

function describeOldTests(results: OldTestResult[]): Optional<Text>[] {
  if (results.length === 0) return [t`none was changed or removed.`];
  const having = (verdict: OldTestResult["verdict"]): OldTestResult[] =>
    results.filter((each) => each.verdict === verdict);
  const failing = having("fails").map(({ path, failing, declared }) => {
    const names =
      failing.length > 0 &&
      t` in ${quote(
        testNames(
          failing.map((name) => ({ name })),
          20,
        ),
        2_000,
      )}`;
    return t`The old version of ${code(path)} now fails${names}, ${declared ? t`as the plan declares` : t`which the plan did not declare`}.`;
  });
  return [
    ...failing,
    having("passes").length > 0 && t`The old version of ${paths(having("passes"))} still passes against the new code.`,
    having("not-run").length > 0 &&
      t`No command was seen to run all that changed in the old version of ${paths(having("not-run"))}.`,
  ];
}

function describeProbes(shown: Shown[]): Optional<Text>[] {
  const probes = shown.flatMap((each) => each.probes);
  const tried = probes.filter(counts);
  const [caught, byOld] = (["caught", "old-tests"] as const).map(
    (wanted) => tried.filter(({ verdict }) => verdict === wanted).length,
  );
  const without = (kind: NonNullable<Proof["probing"]>["kind"], why: Text): Optional<Text> => {
    const ids = shown.flatMap(({ change, proof, probes }) =>
      proof?.probing?.kind === kind && !probes.some(counts) ? (change.taskId ?? []) : [],
    );
    return ids.length > 0 && t`None for ${series(ids)}: ${why}.`;
  };
  return [
    tried.length > 0 && t`the tests caught ${caught} of ${counted(tried.length, "small fault")} in the changed lines.`,
    byOld ? t`Older tests alone caught ${byOld} more.` : null,
    shown.some(({ pending }) => pending) && t`More are being tried.`,
    without("no-tests", t`no test is listed`),
    without("no-code", t`no code changed that a probe could alter`),
    without("probed", t`each one that was tried stopped the commands before a test could fail`),
  ];
}

/** What no run has looked at, besides `others`. */
export function notLookedAt(shown: Shown[], ...others: Optional<Text>[]): Text {
  const unread = shown.flatMap(({ proof }) => proof?.unread ?? []).map((path) => ({ path }));
  const parts = [
    unread.length > 0 && t`the code and tests in ${paths(unread)}, which could not be read`,
    shown.some(({ proof }) => !proof) &&
      t`whether old tests still pass and new ones notice a fault, in work from an earlier release`,
    shown.some(({ proof }) => proof?.probing?.kind === "probed" && proof.probing.skipped) &&
      t`new tests that can skip themselves, and were not seen to run here`,
    ...others,
  ];
  return line("Not looked at", t`${joined(t`; `, parts)}.`);
}

export function survivorsOf({ probes }: Shown): ProbeResult[] {
  return probes.filter(({ verdict }) => verdict === "survived");
}

export function describeSurvivor({ path, line, fault }: ProbeResult): Text {
  return t`${code(`${path}:${line}`)}: the tests still pass if ${quote(fault)}.`;
}

/** Only in files that no later change has touched, since the lines of the others may have moved. */
export function survivorAnnotations(shown: Shown, all: Shown[]): Annotation[] {
  const touched = all.slice(all.indexOf(shown) + 1).flatMap(({ change }) => change.paths);
  return survivorsOf(shown)
    .filter(({ path }) => !touched.includes(path))
    .map(({ path, line, fault }) => ({ path, line, level: "notice", message: `The tests still pass if ${fault}.` }));
}

export function reviewLine(review: Review): Text {
  if (review.state === "off") return line("Review", t`none was made.`);
  if (review.state !== "done") return line("Review", t`not finished yet.`);
  const { reviewed, defects, repair } = review;
  if (reviewed.failure !== null)
    return line("Review", t`it did not finish, which holds nothing up.`, quote(reviewed.failure));
  const unproven = reviewed.defects.length - defects.length;
  const notes = unproven > 0 && t`It left ${counted(unproven, "unproven note")}.`;
  if (!repair) return line("Review", t`a second model proved no defect.`, notes);
  const disputed = defects.filter((_, index) => disputeOf(review, index) !== null).length;
  const repaired = repair.state === "verified" ? defects.length - disputed : 0;
  const open = defects.length - disputed - repaired;
  const outcomes = [
    repaired > 0 && t`${repaired} repaired`,
    disputed > 0 && t`${disputed} disputed`,
    open > 0 && t`${open} not repaired`,
  ];
  const proven = t`a second model proved ${counted(defects.length, "defect")}: ${series(outcomes.flatMap((each) => (each ? [each] : [])))}.`;
  return line("Review", proven, notes);
}

/** The implementer's side, if it disputes the defect. */
function disputeOf({ repair }: Extract<Review, { state: "done" }>, index: number): string | null {
  const change = repair?.state === "verified" || repair?.state === "answered" ? repair.change : null;
  return change ? disputes(change, index) : null;
}

/** Each defect with what became of it, and then what the reviewer could not prove. */
export function reviewFindings(review: Review): Text[] {
  if (review.state !== "done") return [];
  const { reviewed, defects, repair, acceptedBy } = review;
  const proven = defects.map(({ text, run }, index) => {
    const dispute = disputeOf(review, index);
    const outcome =
      dispute !== null
        ? t`The implementer disputes it: ${quote(dispute, 1_000)}`
        : repair?.state === "verified"
          ? t`It was repaired in ${short(repair.commit)}, and that command passes there.`
          : t`It is not repaired${acceptedBy !== null && t`; ${acceptedBy} accepted that`}.`;
    return t`The review found: ${quote(text, 1_000)} The app saw ${command(run.command)} fail. ${outcome}`;
  });
  const notes = reviewed.defects.filter(
    (claim) => !defects.some(({ text, run }) => text === claim.text && run.command === claim.command),
  );
  return [...proven, ...notes.map(({ text }) => t`The review notes, without proof: ${quote(text, 1_000)}`)];
}
