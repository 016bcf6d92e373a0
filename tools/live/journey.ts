import { setTimeout as sleep } from "node:timers/promises";
import type { Made } from "./clean-up.ts";
import { type GitHub, openPullsOf, readFile } from "./github.ts";

type Patience = { limitMs: number; pollMs: number; signal: AbortSignal };
type Journey = { label: string; made: Made; patience: Patience; tell(text: string): void };

/** It needs nothing of the repository, and only Node in the sandbox. */
const request = {
  title: "Add a shout function (a trial of planfirst)",
  body: "Add `trial/shout.mjs`, which exports `shout(text)`: the text in capitals. Test it in `trial/shout.test.mjs`, run by `node --test`. Use no dependency, and change no other file.",
};

const feedback = "Change the plan: `shout` must also trim white space from both ends, and a test must show that.";

/** Plays a maintainer from the label to a ready pull request. Rejects with the first promise that the app breaks. */
export async function playJourney(github: GitHub, { label, made, patience, tell }: Journey): Promise<void> {
  const { octokit, at } = github;
  const { issues, pulls, checks } = octokit.rest;
  const all = (route, parameters) => octokit.paginate(route, { ...at, per_page: 100, ...parameters });
  const promised = (isKept: unknown, promise: string) => {
    if (!isKept) throw new Error(`Expected: ${promise}`);
    tell(`ok      ${promise}`);
  };

  const { number: issue, html_url } = (await issues.create({ ...at, ...request, labels: [label] })).data;
  made.issue = issue;
  tell(`ok      Opened and labelled ${html_url}`);

  const doctor = `Is the server running? Try \`planfirst doctor --repo ${at.owner}/${at.repo}\`.`;
  const status = await waitFor(`a status comment. ${doctor}`, patience, async () =>
    (await all(issues.listComments, { issue_number: issue })).find(
      ({ user, body }) => user?.type === "Bot" && isStatus(body),
    ),
  );
  const app = status.user.login;
  tell(`ok      ${app} posted its status`);

  /** Apart from its status, the app comments only when it needs a person, and this journey has no answer. */
  const unlessStuck = <T>(what: string, number: number, look: () => Promise<T>) =>
    waitFor(`${what}.`, patience, async () => {
      const found = await look();
      const comments = found ? [] : await all(issues.listComments, { issue_number: number });
      const message = comments.find(({ user, body }) => user?.login === app && !isStatus(body));
      if (message) throw new Error(`The run needs a person:\n${message.body}`);
      return found;
    });

  const opened = await unlessStuck("a pull request", issue, async () => (await openPullsOf(github, issue))[0]);
  const pull = { ...at, pull_number: opened.number };
  const current = async () => (await pulls.get(pull)).data;
  const [{ filename: path }, ...others] = await all(pulls.listFiles, pull);
  promised(
    opened.draft && path.endsWith(".md") && others.length === 0,
    `${opened.html_url} is a draft that holds only a plan`,
  );

  const plan = String(await readFile(github, path, opened.head.sha));
  const line = plan.split("\n").findIndex((text) => /^### T\d/.test(text)) + 1;
  promised(line > 0, "The plan has a task");
  const comments = [{ path, line, body: feedback }];
  await pulls.createReview({ ...pull, commit_id: opened.head.sha, event: "COMMENT", comments });
  await unlessStuck("a reply to the comment on the plan", opened.number, async () =>
    (await all(pulls.listReviewComments, pull)).some(({ user }) => user?.login === app),
  );
  tell("ok      A comment on the plan got a reply");
  // On GitHub, a pull request's head can lag behind its branch.
  const revised = await unlessStuck("a revision", opened.number, async () => {
    const { head } = await current();
    return head.sha !== opened.head.sha && head.sha;
  });
  const isRevised = String(await readFile(github, path, revised)) !== plan;
  promised(isRevised && (await all(pulls.listFiles, pull)).length === 1, "The plan was revised, with no code yet");

  const approval = (await pulls.createReview({ ...pull, commit_id: revised, event: "APPROVE" })).data;
  tell("ok      Approved the plan");
  const { ready, runs } = await unlessStuck("a ready pull request with finished checks", opened.number, async () => {
    const ready = await current();
    const listed = ready.draft ? [] : await all(checks.listForRef, { ref: ready.head.sha });
    const runs = listed.filter((run) => `${run.app?.slug}[bot]` === app);
    return runs.length > 0 && runs.every((run) => run.status === "completed") && { ready, runs };
  });
  tell("ok      The pull request is ready for review");

  for (const name of [/^planfirst \/ T\d/, /^planfirst \/ Verification$/, /^planfirst$/]) {
    const named = runs.filter((run) => name.test(run.name));
    if (named.length === 0) throw new Error(`Expected: a check whose name matches ${name}`);
    for (const run of named) promised(run.conclusion === "success", `The check "${run.name}" passed`);
  }
  const tasks = (await all(pulls.listCommits, pull)).filter(({ commit }) => /^Plan-Task: /m.test(commit.message));
  promised(
    tasks.length > 0 && tasks.every(({ commit }) => commit.verification?.verified),
    "Each task's commit is signed",
  );
  const { state } = (await pulls.getReview({ ...pull, review_id: approval.id })).data;
  promised(state === "DISMISSED", "The plan's approval was dismissed, so it does not count for the code");
  const parts = ["## Done", "## Issues", "## Next steps"];
  promised(
    parts.every((part) => ready.body.includes(part)),
    "The description has the summary",
  );
}

const isStatus = (body: string) => body.startsWith("### ");

/** A look that meets a fault of GitHub's or of the network is tried again. */
async function waitFor<T>(what: string, { limitMs, pollMs, signal }: Patience, look: () => Promise<T>) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(pollMs, null, { signal })) {
    const found = await look().catch((error) =>
      error.status >= 500 || error.name === "TimeoutError" ? null : Promise.reject(error),
    );
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
