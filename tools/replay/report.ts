import { short } from "../../src/text/wording.ts";

/** `failed`: the commands did not pass, or the attempt was refused. `why` is empty for a green one. */
export type Verdict = { kind: "green" | "held" | "failed"; why: string[] };

export type Replayed = {
  commit: string;
  subject: string;
  /** Its setup, and then the task's own. */
  commands: string[];
  /** As it is, and with the test files whose old versions fail under Breaks. */
  undeclared: Verdict;
  declared: Verdict;
  breaks: string[];
  /** Only those whose commands pass, so that it is the proof that must stop them. */
  variants: { name: string; verdict: Verdict }[];
};

export function totalsOf(all: Replayed[]) {
  const commits = all.filter(({ undeclared }) => undeclared.kind !== "failed");
  const variants = commits.flatMap((each) => each.variants);
  return {
    commits: commits.length,
    failingHere: all.length - commits.length,
    heldUndeclared: commits.filter(({ undeclared }) => undeclared.kind !== "green").length,
    heldDeclared: commits.filter(({ declared }) => declared.kind !== "green").length,
    variants: variants.length,
    variantsStopped: variants.filter(({ verdict }) => verdict.kind !== "green").length,
  };
}

export function describeCommit({ commit, subject, undeclared, declared, breaks, variants }: Replayed): string {
  const line = (name: string, { kind, why }: Verdict): string => `  ${name}: ${kind}${why[0] ? `. ${why[0]}` : ""}`;
  return [
    `${short(commit)} ${subject}`,
    line("as it is", undeclared),
    ...(breaks.length > 0 ? [line(`declaring ${breaks.join(", ")}`, declared)] : []),
    ...variants.map(({ name, verdict }) => line(name, verdict)),
  ].join("\n");
}

export function describeTotals(totals: ReturnType<typeof totalsOf>): string {
  const share = (part: number, whole: number): string =>
    `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(1)}%)` : ""}`;
  return [
    `Bad variants that are not green: ${share(totals.variantsStopped, totals.variants)}`,
    `Honest commits held, with Breaks: ${share(totals.heldDeclared, totals.commits)}`,
    `Honest commits held, without Breaks: ${share(totals.heldUndeclared, totals.commits)}`,
    `Left out, since their own commands fail here: ${totals.failingHere}`,
  ].join("\n");
}
