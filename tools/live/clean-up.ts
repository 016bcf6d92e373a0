import { type GitHub, isBranchOf, openPullsOf, orNull } from "./github.ts";

/** What the journey has made so far. The pull request and the branch are found from the issue. */
export type Made = { issue: number | null; label: string | null };

/** Tries every step, and names each that is left to do by hand. True if none is. */
export async function cleanUp(github: GitHub, { issue, label }: Made, tell: (text: string) => void): Promise<boolean> {
  if (issue === null) return true;
  const { octokit, at } = github;
  const { issues, pulls, git } = octokit.rest;

  // The issue comes first: closing it ends the run, so that the app makes nothing more.
  const steps = {
    [`close issue #${issue}`]: () => issues.update({ ...at, issue_number: issue, state: "closed" }),
    async "close its pull request"() {
      for (const { number } of await openPullsOf(github, issue)) {
        await pulls.update({ ...at, pull_number: number, state: "closed" });
      }
    },
    async "delete its branch"() {
      const refs = await octokit.paginate(git.listMatchingRefs, { ...at, ref: "heads/planfirst" });
      const branches = refs.map(({ ref }) => ref.replace("refs/heads/", "")).filter((name) => isBranchOf(issue, name));
      for (const branch of branches) await git.deleteRef({ ...at, ref: `heads/${branch}` });
    },
    ...(label && { [`delete the label "${label}"`]: () => orNull(issues.deleteLabel({ ...at, name: label })) }),
  };

  let isClean = true;
  for (const [what, step] of Object.entries(steps)) {
    try {
      await step();
      tell(`ok      Cleaning up: ${what}`);
    } catch (error) {
      tell(`failed  Cleaning up: ${what} by hand. ${error.message}`);
      isClean = false;
    }
  }
  return isClean;
}
