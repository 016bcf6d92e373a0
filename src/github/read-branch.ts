import type { Sha } from "../git/objects.ts";
import type { Branch } from "../run/snapshot.ts";
import type { Api } from "./connect.ts";
import { readPlan } from "./files.ts";

type Comparison = Pick<Branch, "commits" | "changedPaths" | "mergeBase" | "behind">;

const PAGE = 100;

export async function readBranch(
  api: Api,
  head: Sha,
  base: { name: string; head: Sha },
  planPath: string,
): Promise<Branch> {
  const [comparison, plan] = await Promise.all([compare(api, base.head, head), readPlan(api, head, planPath)]);
  const changedOnBase = comparison.behind ? await pathsChanged(api, comparison.mergeBase, base.head) : [];
  return { head, baseBranch: base.name, ...comparison, changedOnBase, plan };
}

export function compare(api: Api, base: Sha, head: Sha): Promise<Comparison> {
  return api.remember(`compare/${base}/${head}`, async () => {
    const first = await comparisonPage(api, base, head, 1);
    const commits = [...first.commits];
    for (let page = 2; (page - 1) * PAGE < first.total_commits; page++) {
      commits.push(...(await comparisonPage(api, base, head, page)).commits);
    }
    return {
      commits: commits.map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) })),
      changedPaths: pathsOf(first),
      mergeBase: first.merge_base_commit.sha,
      behind: first.behind_by > 0,
    };
  });
}

function pathsChanged(api: Api, from: Sha, to: Sha): Promise<string[]> {
  return api.remember(`paths/${from}/${to}`, async () => pathsOf(await comparisonPage(api, from, to, 1)));
}

type Page = Awaited<ReturnType<Api["octokit"]["rest"]["repos"]["compareCommitsWithBasehead"]>>["data"];

async function comparisonPage({ octokit, at }: Api, base: Sha, head: Sha, page: number): Promise<Page> {
  const parameters = { ...at, basehead: `${base}...${head}`, per_page: PAGE, page };
  return (await octokit.rest.repos.compareCommitsWithBasehead(parameters)).data;
}

function pathsOf({ files = [] }: Page): string[] {
  return files.flatMap(({ filename, previous_filename }) =>
    previous_filename ? [previous_filename, filename] : filename,
  );
}
