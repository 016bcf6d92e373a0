import type { RunName } from "../../run/history.ts";

export function runId({ issue, number }: RunName): string {
  return `${issue.owner}/${issue.repo}#${issue.number}/${number}`;
}

export type Found = { kind: "found"; name: RunName } | { kind: "malformed" | "missing"; problem: string };

const syntax = /^(?:(?<repository>[\w.-]+\/[\w.-]+)#|#?)(?<subject>\d+)(?:\/(?<run>\d+))?$/;

/** An issue's number alone means its latest run. `names` are in the order of their numbers. */
export function findRun(names: RunName[], given: string): Found {
  const wanted = syntax.exec(given)?.groups;
  if (!wanted) {
    const problem = `"${given}" does not name a run. Give one as listed, such as owner/repo#12/1, or the number of its issue or pull request.`;
    return { kind: "malformed", problem };
  }
  const { repository, subject, run } = wanted;
  const matches = names.filter(
    ({ issue, number, pull }) =>
      (!repository || repository.toLowerCase() === `${issue.owner}/${issue.repo}`.toLowerCase()) &&
      [issue.number, pull].includes(Number(subject)) &&
      (!run || Number(run) === number),
  );
  const [name, ...others] = new Map(matches.map((match) => [match.issue.repositoryId, match])).values();
  if (!name) return { kind: "missing", problem: `There is no run ${given}. \`planfirst runs\` lists them.` };
  if (others.length === 0) return { kind: "found", name };
  const choices = [name, ...others].map(runId).join(", ");
  return { kind: "malformed", problem: `${given} is in several repositories. Choose one: ${choices}.` };
}
