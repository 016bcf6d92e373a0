import type { Button } from "../../src/run/effect.ts";
import type { Review, Thread } from "../../src/run/snapshot.ts";
import { readingOf } from "../../src/run/subjects.ts";
import { type Commit, changedPaths, withFiles } from "./git.ts";
import { readMergeChecks } from "./reads.ts";
import { type CheckRun, ISSUE, LABEL, MAINTAINERS, type World } from "./world.ts";

export type Person = ReturnType<typeof person>;

/** What someone can do on GitHub, always to the newest branch and its pull request, and the webhooks that follow. */
export function person(world: World, by: string) {
  const { issue, branch } = world;
  const pull = branch?.pull;
  const { title, body, author } = issue;
  const at = world.now;
  const tell = (what: string) => world.tell(by, what);
  const counts = MAINTAINERS.includes(by);
  const did = (action) => counts && world.actions.push({ step: world.step, by, branch, ...action });
  const newText = () => `remark${world.nextId()}x`;

  function say(on: number, text: string) {
    const comment = world.comment(by, text);
    world.commentsOn(on).push(comment);
    tell(`comments "${text}" on #${on}`);
    const { id: commentId, url } = comment;
    if (on !== ISSUE) world.send(branch);
    else if (!text.startsWith("/plan")) world.send("live-issue");
    else world.send("issue", { kind: "commented", by, at, commentId, url, body: text, issue: { title, body, author } });
    return comment;
  }

  function addTo(thread: Thread, review: Review) {
    const text = newText();
    const comment = { ...world.comment(by, text), reviewId: review.id, hunk: "+# Add the parts" };
    const aside = thread.comments.findLast((earlier) => earlier.by !== by)?.from === "person";
    thread.comments.push(comment);
    did({ kind: "feedback", text, comment, thread, review, early: review.state === "approved", aside });
    return `${text} in ${thread.id} on ${thread.path}`;
  }

  return withChangesInWebhooks(world, {
    say,
    label() {
      // Nobody puts a label on twice within a second.
      world.time += 1000;
      const at = world.now;
      issue.labels = [LABEL];
      world.labelling = issue.open ? { id: `event${world.nextId()}`, by, at, step: world.step } : null;
      tell("labels the issue");
      did({ kind: "start" });
      world.send("issue", { kind: "labelled", by, at, label: LABEL, issue: { title, body, author } });
    },
    unlabel() {
      issue.labels = [];
      world.labelling = null;
      tell("takes the label off");
      world.send("live-issue");
    },
    askForPlan() {
      say(ISSUE, "/plan");
      did({ kind: "start" });
    },
    command(words: string, on = pull?.state === "open" ? pull.number : ISSUE) {
      const mail = `/plan ${words}\n\nOn Monday at 9:15, the app wrote:\n> /plan quit`;
      say(on, world.random.pick([`/plan ${words}`, `/plan ${words}`, mail]));
      const [kind, target = null] = words.split(" ");
      did({ kind, target, ...(on === ISSUE && { branch: undefined }) });
    },
    giveFeedback() {
      const text = newText();
      did({
        kind: "feedback",
        text,
        comment: say(pull.number, `${world.random.pick(["/plan", "Well, @planfirst"])} ${text}`),
        early: false,
      });
    },
    /** `on` holds paths, for new threads, and threads to reply in. */
    review(state: Review["state"], { commit = branch.head, withBody = false, on = [] as (string | Thread)[] } = {}) {
      const review = { ...world.comment(by, withBody ? newText() : ""), state, commit: commit.sha };
      pull.reviews.push(review);
      if (withBody)
        did({ kind: "feedback", text: review.body, comment: review, review, early: state !== "changes_requested" });
      const remarks = on.map((place) => addTo(typeof place === "string" ? world.thread(pull, place) : place, review));
      tell([`reviews ${commit.sha}: ${state}`, review.body, ...remarks].filter(Boolean).join(", "));
      if (state === "changes_requested") did({ kind: "object", review });
      if (state !== "approved") return world.send(branch);
      did({ kind: "approve", review, plan: commit.tree[branch.planPath] });
      world.send(branch, { kind: "approved", by, at, pull: pull.number, reviewId: review.id, commit: commit.sha });
    },
    editFeedback(action) {
      const text = newText();
      tell(`edits ${action.text} to ${text}`);
      Object.assign(action.comment, { body: action.comment.body.replace(/remark\w+/, text), editedAt: at });
      did({ ...action, step: world.step, text });
      world.send(branch);
    },
    dismiss(review: Review) {
      tell(`dismisses the review by ${review.by} (${review.state})`);
      review.state = "dismissed";
      world.send(branch);
    },
    click({ run, target, name }: CheckRun, button: Button) {
      tell(`clicks ${button} on "${name}"`);
      const action = counts ? { kind: button, by, branch, target } : undefined;
      world.send("live-issue", { kind: "clicked", by, at, button, check: { issue: ISSUE, run, target } }, action);
    },
    push(files: Record<string, string | undefined>, what: string) {
      const commit = world.commit([branch.head], withFiles(branch.head.tree, files), by);
      tell(`pushes ${commit.sha} (${changedPaths(branch.head.tree, commit.tree).join(", ")}): ${what}`);
      world.moveBranch(branch, commit);
      world.send(branch);
    },
    forcePush(commit: Commit, what: string) {
      tell(`force-pushes ${commit.sha}: ${what}`);
      world.moveBranch(branch, commit);
      world.send(branch);
    },
    pushToMain(files: Record<string, string>, what: string) {
      world.main = world.commit([world.main], withFiles(world.main.tree, files), by);
      tell(`pushes ${world.main.sha} to main: ${what}`);
      world.send("live-issue");
    },
    reportCi({ sha }: Commit, failed: boolean) {
      world.tell("CI", `${failed ? "fails" : "passes"} on ${sha}`);
      world.ci.push({ sha, failed });
      world.send("live-issue");
    },
    setPull(state: "open" | "closed" | "merged") {
      tell(`makes #${pull.number} ${state}`);
      pull.state = state;
      world.send(branch, state === "open" ? undefined : { kind: "closed", at, pull: pull.number });
    },
    deleteBranch() {
      tell("deletes the branch");
      branch.head = null;
      if (pull?.state === "open") pull.state = "closed";
      world.send(branch);
    },
    setIssue(open: boolean) {
      tell(open ? "reopens the issue" : "closes the issue");
      issue.open = open;
      world.labelling = null;
      world.send("live-issue", open ? undefined : { kind: "closed", at, pull: null });
    },
    setSettings(broken: boolean) {
      tell(broken ? "breaks the settings" : "mends the settings");
      world.settingsAreBroken = broken;
      world.send("live-issue");
    },
  });
}

/** Each action's webhook says what it changed, as GitHub's payloads do. */
function withChangesInWebhooks<Actions>(world: World, actions: Actions): Actions {
  const telling =
    (act) =>
    (...args) => {
      const before = valuesIn(world);
      const result = act(...args);
      const after = valuesIn(world);
      const changes = [...new Set([...before.keys(), ...after.keys()])]
        .map((subject) => ({ subject, from: before.get(subject) ?? null, to: after.get(subject) ?? null }))
        // A push does not take the results of CI off the commit before it.
        .filter(({ subject, from, to }) => from !== to && !(to === null && subject.startsWith("ci:")));
      Object.assign(world.inTransit.at(-1).event, { changes });
      return result;
    };
  return Object.fromEntries(Object.entries(actions).map(([name, act]) => [name, telling(act)])) as Actions;
}

function valuesIn(world: World) {
  const { issue, branch, main } = world;
  const { name, head, pull = null } = branch ?? {};
  const shown = { issue, pull, branch: head && { head: head.sha }, defaultBranch: { name: "main", head: main.sha } };
  const mergeChecks = head && readMergeChecks(world, world, { head: head.sha });
  return readingOf({ ...shown, mergeChecks }, branch ? { branch: name, pull: pull?.number } : null).values;
}
