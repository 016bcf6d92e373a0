import { expect, test } from "vitest";
import { aFolder, aGitHub, commitFiles, git } from "../fixture.ts";
import { ROUTE_NAMES } from "../http/server.ts";
import { aManifest, createApp } from "../web/create-app.ts";
import { EVENTS } from "../webhooks/events.ts";

async function useAccounts({ standIn, receiver, repo, jwt, app, maintainer, client, mint }) {
  await standIn.install();
  await jwt.apps.getAuthenticated();
  await jwt.apps.listInstallations();
  await jwt.apps.getWebhookConfigForApp();
  const back = await createApp(standIn.apiUrl, "/settings/apps/new", aManifest(receiver.url));
  await client().apps.createFromManifest({ code: back.searchParams.get("code") });
  await app.apps.listReposAccessibleToInstallation();
  await client(await mint({ repositories: [repo.repo] })).apps.revokeInstallationAccessToken();
  await maintainer.users.getAuthenticated();
  const [installation] = (await maintainer.apps.listInstallationsForAuthenticatedUser()).data.installations;
  await maintainer.apps.listInstallationReposForAuthenticatedUser({ installation_id: installation.id });
  await app.users.getByUsername({ username: "planfirst[bot]" });
  await maintainer.repos.get(repo);
  await app.repos.getCollaboratorPermissionLevel({ ...repo, username: "outsider" });
  await app.teams.getMembershipForUserInOrg({ org: repo.owner, team_slug: "maintainers", username: "reviewer" });
}

async function useIssues({ repo, app, maintainer }) {
  await app.issues.createLabel({ ...repo, name: "plan first", color: "0e8a16", description: "Plan it" });
  await app.issues.getLabel({ ...repo, name: "plan first" });
  await app.issues.listLabelsForRepo(repo);
  const created = await maintainer.issues.create({ ...repo, title: "Idea", labels: ["plan first"] });
  const issue = { ...repo, issue_number: created.data.number };
  await app.issues.addLabels({ ...issue, labels: ["bug"] });
  await app.issues.listLabelsOnIssue(issue);
  await app.issues.listLabelsForRepo(repo);
  await app.issues.removeLabel({ ...issue, name: "bug" });
  await app.issues.removeAllLabels(issue);
  await app.issues.setLabels({ ...issue, labels: ["bug"] });
  await app.issues.update({ ...issue, title: "Better idea", body: "Why", state: "closed" });
  await app.issues.update({ ...issue, state: "open" });
  await app.reactions.createForIssue({ ...issue, content: "eyes" });
  await app.reactions.listForIssue(issue);
  await app.issues.get(issue);
  await app.issues.listEvents(issue);
  for (const by of [app, maintainer]) {
    const comment = { ...repo, comment_id: (await by.issues.createComment({ ...issue, body: "One" })).data.id };
    await by.issues.updateComment({ ...comment, body: "Two" });
    await by.reactions.createForIssueComment({ ...comment, content: "+1" });
    await by.reactions.listForIssueComment(comment);
    await by.issues.getComment(comment);
    await by.issues.listComments(issue);
    await by.issues.listCommentsForRepo(repo);
    await by.issues.deleteComment(comment);
  }
  await app.issues.deleteLabel({ ...repo, name: "plan first" });
}

async function useGit({ standIn, repo, app, appToken, remote, branch, headOf }) {
  await branch("topic/one");
  const file = { ...repo, branch: "topic/one", path: "docs/a b.md", message: "Write" };
  const { content } = (await app.repos.createOrUpdateFileContents({ ...file, content: btoa("text") })).data;
  await app.git.getBlob({ ...repo, file_sha: content.sha });
  await app.repos.getContent({ ...repo, path: file.path, ref: file.branch });
  await app.repos.getContent({ ...repo, path: "" });
  await app.repos.compareCommitsWithBasehead({ ...repo, basehead: "trunk...topic/one" });
  await app.repos.deleteFile({ ...file, sha: content.sha });
  await app.repos.merge({ ...repo, base: "trunk", head: "topic/one" });
  await app.git.createBlob({ ...repo, content: "text" });
  await app.git.getTree({ ...repo, tree_sha: "trunk", recursive: "1" });
  await app.git.getCommit({ ...repo, commit_sha: await headOf("trunk") });
  await app.git.listMatchingRefs({ ...repo, ref: "heads/topic" });
  await app.repos.listBranches(repo);
  await app.repos.getBranch({ ...repo, branch: "topic/one" });
  await app.repos.listCommits({ ...repo, sha: "trunk" });
  await app.repos.getCommit({ ...repo, ref: "topic/one" });
  await app.git.deleteRef({ ...repo, ref: "heads/topic/one" });
  standIn.faults.rejectRefUpdates = true;
  await app.repos.getBranchRules({ ...repo, branch: "topic/two" });
  await app.repos.getRepoRuleset({ ...repo, ruleset_id: 1 });
  standIn.faults.rejectRefUpdates = false;

  const clone = await aFolder();
  await git(clone, "clone", remote(appToken), ".");
  await commitFiles(clone, { "pushed.txt": "text" });
  await git(clone, "push");
}

async function useReviews({ repo, app, reviewer }, { pull, head }) {
  const reviewers = { ...pull, reviewers: ["maintainer", "reviewer"], team_reviewers: ["maintainers"] };
  await app.pulls.requestReviewers(reviewers);
  await app.pulls.listRequestedReviewers(pull);
  await app.pulls.get(pull);

  const comments = [{ path: "plan.md", start_line: 1, line: 2, body: "Range" }];
  const abandoned = await reviewer.pulls.createReview({ ...pull, comments });
  await reviewer.pulls.deletePendingReview({ ...pull, review_id: abandoned.data.id });
  const review = { ...pull, review_id: (await reviewer.pulls.createReview({ ...pull, comments })).data.id };
  await reviewer.pulls.submitReview({ ...review, event: "APPROVE" });
  await reviewer.pulls.updateReview({ ...review, body: "Fine" });
  await app.pulls.dismissReview({ ...review, message: "Recorded" });
  await app.pulls.getReview(review);
  await app.pulls.listReviews(pull);
  await app.pulls.removeRequestedReviewers(reviewers);

  const [first] = (await app.pulls.listCommentsForReview(review)).data;
  await app.pulls.createReviewComment({ ...pull, commit_id: head, path: "plan.md", subject_type: "file", body: "All" });
  const reply = await app.pulls.createReplyForReviewComment({ ...pull, comment_id: first.id, body: "Done" });
  const comment = { ...repo, comment_id: reply.data.id };
  await app.pulls.updateReviewComment({ ...comment, body: "Changed" });
  await app.reactions.createForPullRequestReviewComment({ ...comment, content: "heart" });
  await app.reactions.listForPullRequestReviewComment(comment);
  await app.pulls.getReviewComment(comment);
  await app.pulls.listReviewComments(pull);
  await app.pulls.listReviewCommentsForRepo(repo);
  await app.pulls.deleteReviewComment(comment);
}

async function useChecks({ standIn, repo, app, maintainer }, { head }) {
  const { data } = await app.checks.create({ ...repo, name: "check", head_sha: head });
  const run = { ...repo, check_run_id: data.id };
  const suite = { ...repo, check_suite_id: data.check_suite.id };
  const annotations = [{ path: "plan.md", start_line: 1, end_line: 1, annotation_level: "failure", message: "No" }];
  const actions = [{ label: "Retry", description: "Try again", identifier: "retry" }];
  await app.checks.update({
    ...run,
    conclusion: "failure",
    output: { title: "T", summary: "S", annotations },
    actions,
  });
  await app.checks.get(run);
  await app.checks.listAnnotations(run);
  await app.checks.listForRef({ ...repo, ref: "heads/plan", filter: "all" });
  await app.checks.listSuitesForRef({ ...repo, ref: head });
  await app.checks.listForSuite(suite);
  await maintainer.checks.rerequestRun(run);
  await maintainer.checks.rerequestSuite(suite);
  standIn.clickAction(data.id, "retry", "maintainer");
}

async function useCi({ standIn, repo, app, client }, { head }) {
  const ci = client(standIn.tokens.ci);
  await ci.checks.create({ ...repo, name: "build", head_sha: head, conclusion: "success" });
  await ci.repos.createCommitStatus({ ...repo, sha: head, state: "success" });
  await app.repos.listCommitStatusesForRef({ ...repo, ref: head });
  await app.repos.getCombinedStatusForRef({ ...repo, ref: head });
  const job_id = await standIn.addActionsJob({ sha: head, name: "test", conclusion: "failure", log: "No" });
  await app.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id });
}

async function usePull({ standIn, repo, app, maintainer, commit }, { pull, head, id }) {
  const issue = { ...repo, issue_number: pull.pull_number };
  await app.issues.addLabels({ ...issue, labels: ["bug"] });
  await maintainer.issues.createComment({ ...issue, body: "/plan status" });
  await app.pulls.list(repo);
  await app.issues.listForRepo(repo);
  await app.issues.removeAllLabels(issue);
  await app.pulls.listFiles(pull);
  await app.pulls.listCommits(pull);
  await app.repos.listPullRequestsAssociatedWithCommit({ ...repo, commit_sha: head });
  for (const name of ["convertPullRequestToDraft", "markPullRequestReadyForReview"]) {
    await app.graphql(`mutation($id: ID!) { ${name}(input: { pullRequestId: $id }) { clientMutationId } }`, { id });
  }
  await app.pulls.update({ ...pull, body: "Text", state: "closed" });
  await app.pulls.update({ ...pull, state: "open" });
  await commit("trunk", { "later.txt": "text" });
  await app.pulls.updateBranch(pull);
  await standIn.enqueue(pull.pull_number, "maintainer");
  await maintainer.pulls.merge(pull);
  await app.pulls.checkIfMerged(pull);
  await app.issues.listEvents(issue);
}

async function useAdministration({ standIn, repo, jwt, maintainer }) {
  await standIn.settled();
  const [latest] = (await jwt.apps.listWebhookDeliveries()).data;
  await jwt.apps.redeliverWebhookDelivery({ delivery_id: latest.id });
  standIn.rename("renamed");
  for (const how of ["transferred", "deleted"]) {
    standIn.removeIssue((await maintainer.issues.create({ ...repo, title: "Idea" })).data.number, how);
  }
  for (const action of ["new_permissions_accepted", "suspend", "unsuspend", "deleted"])
    standIn.changeInstallation(action);
}

test("every route and every event matches GitHub's schemas", async () => {
  const github = await aGitHub();
  await useAccounts(github);
  await useIssues(github);
  await useGit(github);
  const pull = await github.aPull();
  await useReviews(github, pull);
  await useChecks(github, pull);
  await useCi(github, pull);
  await usePull(github, pull);
  await useAdministration(github);

  const { requests, violations } = github.standIn;
  expect(violations).toEqual([]);
  const served = requests.filter(
    ({ status, route }) => (status < 300 || status === 302) && ROUTE_NAMES.includes(route),
  );
  expect(new Set(served.map(({ route }) => route))).toEqual(new Set(ROUTE_NAMES));
  expect(new Set(github.newEvents())).toEqual(new Set(EVENTS));
});
