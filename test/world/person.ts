import { Octokit } from "@octokit/rest";
import type { Person as Role, StandIn } from "../stand-in/stand-in.ts";
import { until } from "./until.ts";

/** A review comment on the first line of the plan, or of `path`, that holds `on`. With `to`, on a range. */
export type Remark = { on: string; to?: string; body: string; path?: string };

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

/** What someone does and reads on GitHub, through its REST API alone. */
export function person(github: StandIn, role: Role) {
  const octokit = new Octokit({ baseUrl: github.apiUrl, auth: github.tokens[role], log: quiet });
  const [owner, repo] = github.repo.split("/");
  const at = { owner, repo };
  const { issues, pulls, checks, repos, git } = octokit.rest;

  const self = {
    login: github.logins[role],
    octokit,
    at,

    async openIssue(title: string, body: string, labels: string[] = []) {
      return (await issues.create({ ...at, title, body, labels })).data.number;
    },
    label: (issue_number: number, label = "plan first") => issues.addLabels({ ...at, issue_number, labels: [label] }),
    say: async (issue_number: number, body: string) => (await issues.createComment({ ...at, issue_number, body })).data,
    comments: (issue_number: number) => octokit.paginate(issues.listComments, { ...at, issue_number, per_page: 100 }),

    /** The app's comments, oldest first. Its status comment is the one that begins with a heading. */
    async appComments(number: number) {
      const all = await self.comments(number);
      return all.filter(({ user }) => user.login === `${github.appSlug}[bot]`).map(({ body }) => body);
    },
    status: async (number: number) => (await self.appComments(number)).find((body) => body.startsWith("### ")) ?? "",
    messages: async (number: number) => (await self.appComments(number)).filter((body) => !body.startsWith("### ")),

    pulls: (state: "open" | "all" = "all") => octokit.paginate(pulls.list, { ...at, state }),
    pull: async (pull_number: number) => (await pulls.get({ ...at, pull_number })).data,
    async awaitPull(issue: number) {
      const isFor = ({ head }) => new RegExp(`^(planfirst|feature)[/-]${issue}(-|$)`).test(head.ref);
      return (await until(`#${issue} has a pull request`, async () => (await self.pulls("open")).find(isFor))).number;
    },
    files: (pull_number: number) => octokit.paginate(pulls.listFiles, { ...at, pull_number }),
    commits: (pull_number: number) => octokit.paginate(pulls.listCommits, { ...at, pull_number }),
    reviews: (pull_number: number) => octokit.paginate(pulls.listReviews, { ...at, pull_number }),
    reviewComments: (pull_number: number) => octokit.paginate(pulls.listReviewComments, { ...at, pull_number }),

    async read(ref: string, path: string) {
      const { data } = await repos.getContent({ ...at, path, ref });
      return Buffer.from(data.content, "base64").toString();
    },
    async plan(pull: number) {
      const { filename: path } = (await self.files(pull)).find(({ filename }) => /(^|\/)\d+[^/]*\.md$/.test(filename));
      return { path, text: await self.read((await self.pull(pull)).head.sha, path) };
    },

    /** One commit on a branch. A null deletes the file. */
    async push(branch: string, files: Record<string, string | null>, message = "Edit by hand") {
      const parent = (await git.getRef({ ...at, ref: `heads/${branch}` })).data.object.sha;
      const base_tree = (await git.getCommit({ ...at, commit_sha: parent })).data.tree.sha;
      const entries = Object.entries(files).map(([path, content]) => ({
        path,
        mode: "100644",
        type: "blob",
        ...(content === null ? { sha: null } : { content }),
      }));
      const tree = (await git.createTree({ ...at, base_tree, tree: entries })).data.sha;
      const { sha } = (await git.createCommit({ ...at, message, tree, parents: [parent] })).data;
      await git.updateRef({ ...at, ref: `heads/${branch}`, sha });
      return sha;
    },
    async editPlan(pull: number, edit: (text: string) => string) {
      const { path, text } = await self.plan(pull);
      return self.push((await self.pull(pull)).head.ref, { [path]: edit(text) });
    },

    async review(
      pull_number: number,
      event: "COMMENT" | "APPROVE" | "REQUEST_CHANGES",
      { body, comments = [], commit }: { body?: string; comments?: Remark[]; commit?: string } = {},
    ) {
      const commit_id = commit ?? (await self.pull(pull_number)).head.sha;
      const placed = await Promise.all(
        comments.map(async ({ on, to, body, ...where }) => {
          const path = where.path ?? (await self.plan(pull_number)).path;
          const lines = (await self.read(commit_id, path)).split("\n");
          const lineOf = (text: string) => lines.findIndex((line) => line.includes(text)) + 1;
          return { path, body, ...(to ? { start_line: lineOf(on), line: lineOf(to) } : { line: lineOf(on) }) };
        }),
      );
      return (await pulls.createReview({ ...at, pull_number, commit_id, event, body, comments: placed })).data;
    },
    comment: (pull: number, ...comments: Remark[]) => self.review(pull, "COMMENT", { comments }),
    approve: (pull: number, options?: { body?: string; comments?: Remark[]; commit?: string }) =>
      self.review(pull, "APPROVE", options),

    /** The newest check run of each name on a commit, by what follows "planfirst / " up to a colon: `T1`, `Verification`. */
    async checksOn(ref: string) {
      const runs = await octokit.paginate(checks.listForRef, { ...at, ref });
      return Object.fromEntries(
        runs.toSorted((a, b) => a.id - b.id).map((run) => [run.name.replace(/^planfirst \/ |:.*/g, ""), run]),
      );
    },
    checks: async (pull: number) => self.checksOn((await self.pull(pull)).head.sha),
    /** Each check on the head as its conclusion, or while it is open its status. */
    async verdicts(pull: number) {
      const entries = Object.entries(await self.checks(pull));
      return Object.fromEntries(entries.map(([name, run]) => [name, run.conclusion ?? run.status]));
    },
    annotations: (check_run_id: number) => octokit.paginate(checks.listAnnotations, { ...at, check_run_id }),

    /** The one thing that REST does not show: which threads are resolved. */
    async threads(pull: number): Promise<{ resolved: boolean; comments: string[] }[]> {
      const query = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
        repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { reviewThreads(first: 100, after: $cursor) {
          nodes { isResolved comments(first: 100) { nodes { body } } } pageInfo { hasNextPage endCursor }
        } } }
      }`;
      const threads = [];
      for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage; ) {
        const reply = await octokit.graphql(query, { ...at, pull, cursor: page.endCursor });
        const { nodes, pageInfo } = reply.repository.pullRequest.reviewThreads;
        threads.push(...nodes);
        page = pageInfo;
      }
      return threads.map((thread) => ({
        resolved: thread.isResolved,
        comments: thread.comments.nodes.map(({ body }) => body),
      }));
    },
  };
  return self;
}
