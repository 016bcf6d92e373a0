import { join } from "node:path";
import { execa } from "execa";
import { roleOf, taskOf } from "../../test/world/script.ts";
import type { Arena } from "./arena.ts";
import type { Flow } from "./flow.ts";
import { nameIn, testOf } from "./variety.ts";

export type Evidence = Awaited<ReturnType<Awaited<ReturnType<typeof evidenceIn>>>>;

/** Gathers what can be seen of a flow from outside: through the API, a clone, and the logs of the stand-in and the model. */
export async function evidenceIn({ github, model, maintainer, home }: Arena) {
  const clone = join(home, "clone");
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const url = github.gitUrl.replace("://", `://maintainer:${github.tokens.maintainer}@`);
  await execa("git", ["clone", "--quiet", url, clone], { env });
  const git = async (...args: string[]) => (await execa("git", args, { cwd: clone, env })).stdout;
  const { octokit, at } = maintainer;
  const isApp = ({ login }) => login === `${github.appSlug}[bot]`;
  const allPulls = await maintainer.pulls();
  const allBranches = (await git("branch", "--remotes", "--format=%(refname:lstrip=3)")).split("\n");

  return async (flow: Flow) => {
    const isOurs = (branch: string) => branch.startsWith(`planfirst/${flow.issue}-`);
    const pull = await maintainer.pull(flow.pull);
    const { path: planPath, text: finalPlan } = await maintainer.plan(flow.pull);
    const planAt = (commit: string) => git("rev-parse", `${commit}:${planPath}`);

    async function passesAt(commit: string) {
      await git("checkout", "--quiet", commit);
      const tests = flow.variety.tasks.map((task) =>
        execa(process.execPath, [testOf(flow.variety, task)], { cwd: clone, reject: false }),
      );
      return (await Promise.all(tests)).every(({ exitCode }) => exitCode === 0);
    }

    const commits = [];
    for (const { sha, commit } of await maintainer.commits(flow.pull)) {
      const checks = await octokit.paginate(octokit.rest.checks.listForRef, { ...at, ref: sha, filter: "all" });
      const green = checks.some(({ name, conclusion }) => name === "planfirst" && conclusion === "success");
      const paths = (await git("diff-tree", "-r", "--name-only", "--no-commit-id", sha)).split("\n");
      const code = paths.filter((path) => path !== planPath);
      commits.push({
        sha,
        message: commit.message,
        code,
        plan: await planAt(sha),
        checks,
        green,
        passes: green && (await passesAt(sha)),
      });
    }

    const comments = await Promise.all([maintainer.comments(flow.issue), maintainer.comments(flow.pull)]);
    const posts = [...comments, await maintainer.reviewComments(flow.pull)];
    return {
      flow,
      finalPlan,
      commits,
      pulls: allPulls.filter(({ head }) => isOurs(head.ref)).length,
      branches: allBranches.filter(isOurs).length,
      approvals: await Promise.all(flow.approvals.map(async ({ commit, at }) => ({ at, plan: await planAt(commit) }))),
      /** The app's posts on the issue, in the pull request's conversation, and on its lines. */
      appPosts: posts.map((list) => list.filter(({ user }) => isApp(user))),
      lineComments: posts[2].filter(({ user }) => !isApp(user)),
      /** What the app asked for, whether or not GitHub did it. */
      refUpdates: github.requests.flatMap(({ actor, method, path, body }, at) => {
        const [update] = body?.variables?.input?.refUpdates ?? [];
        if (update?.name === `refs/heads/${pull.head.ref}`) return { at, sha: update.afterOid, force: update.force };
        const byRest = method === "PATCH" && decodeURIComponent(path).endsWith(`/heads/${pull.head.ref}`);
        return actor === "app" && byRest ? { at, ...body } : [];
      }),
      /** One entry for each conversation that the model began. */
      conversations: model.requests
        .filter((request) => request.step === 0 && nameIn(request) === flow.variety.name)
        .map((request) => `${roleOf(request)} ${taskOf(request) ?? ""}`.trim()),
    };
  };
}
