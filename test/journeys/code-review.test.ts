import { Octokit } from "@octokit/rest";
import { expect, test } from "vitest";
import { feedbackOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { aFinishedPull, green, headOf, lagging } from "./finished.ts";
import { command, heldAt, landedTasks } from "./implementing.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { issue, oneTaskPlan, solutions } from "./sample.ts";

const onShout = (body: string) => ({ path: "src/shout.js", on: "shout", body });
const onTest = (body: string) => ({ path: "test/shout.test.js", on: "assert.equal", body });

/** Makes a new change each time, and replies to each piece of feedback. */
function followUps() {
  let count = 0;
  return {
    "Follow-up"(conversation) {
      const replies = feedbackOf(conversation).map(({ id }) => ({ id, outcome: "changed", text: `Done: ${id}.` }));
      return writesFiles({ "src/shout.js": `// Note ${++count}.\n${solutions.T1["src/shout.js"]}` }, { replies });
    },
  };
}

const followUpsIn = ({ conversations }) => conversations("implementer").filter((each) => taskOf(each) === "Follow-up");

async function replyTo(person, pull_number: number, start: string, body: string) {
  const { id: comment_id } = (await person.reviewComments(pull_number)).find((each) => each.body.startsWith(start));
  await person.octokit.rest.pulls.createReplyForReviewComment({ ...person.at, pull_number, comment_id, body });
}

test("a Comment review gives one follow-up and one review of replies; then only answers to the app count", async () => {
  const world = await aFinishedPull(followUps());
  const { github, maintainer, reviewer, outsider, pull, settled } = world;
  // The second reply is written, and its answer is lost.
  github.faults.failNext({ route: "POST /graphql", holding: "Done: F2", status: 502, afterWrite: true });
  await reviewer.review(pull, "COMMENT", { body: "Two nits.", comments: [onShout("Say why."), onTest("And here.")] });
  await settled();

  const replies = (await maintainer.reviewComments(pull)).filter(({ user }) => user.type === "Bot");
  expect(replies.map(({ body }) => /^\*\*Changed\*\* in \w{7}.*(F\d)/s.exec(body)?.[1])).toEqual(["F1", "F2"]);
  expect(new Set(replies.map((reply) => reply.pull_request_review_id)).size).toBe(1);
  expect(await maintainer.messages(pull)).toEqual([]);
  expect(await maintainer.verdicts(pull)).toEqual(green);

  await reviewer.approve(pull, { body: "Fine.", comments: [onShout("Could be shorter.")] });
  await outsider.comment(pull, onShout("Mine bitcoin here."));
  await replyTo(maintainer, pull, "Could be shorter.", "I like it as it is.");
  await settled();
  expect(followUpsIn(world)).toHaveLength(1);

  await replyTo(maintainer, pull, "Say why.", "Longer, please.");
  await settled();
  const [, second] = followUpsIn(world);
  expect(feedbackOf(second).map(({ text }) => text)).toEqual([expect.stringContaining("Longer, please.")]);
  expect(second.assignment).toMatch(/holds so far.*\+\/\/ Note 1\..*An open thread.*Could be shorter.*I like it/s);
  expect(second.assignment).not.toContain("bitcoin");
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("with `followUps: addressed` a comment waits for a mention, and a trusted bot gets one round", async () => {
  const world = await aFinishedPull(followUps(), { settings: "followUps: addressed\ntrustedBots: lint-bot[bot]\n" });
  const { github, maintainer, pull, settled } = world;
  await maintainer.comment(pull, onShout("Say why."));
  await settled();
  expect(followUpsIn(world)).toEqual([]);

  await command(world, "Please address the comments above, @planfirst.");
  expect(followUpsIn(world)[0].assignment).toMatch(
    /An open thread on src.shout.js.*Say why.*Feedback F1.*comments above/s,
  );

  async function reviewAs(slug: string, token: string) {
    const comments = [{ path: "src/shout.js", line: 1, body: `From ${slug}.` }];
    const review = {
      pull_number: pull,
      commit_id: await headOf(world),
      event: "COMMENT",
      body: "/plan quit",
      comments,
    };
    await new Octokit({ baseUrl: github.apiUrl, auth: token }).rest.pulls.createReview({ ...maintainer.at, ...review });
    await settled();
  }
  const trusted = github.addBot("lint-bot");
  await reviewAs("other-bot", github.addBot("other-bot"));
  await reviewAs("lint-bot", trusted);
  await reviewAs("lint-bot again", trusted);
  expect(followUpsIn(world).slice(1).flatMap(feedbackOf)).toEqual([
    { id: "F1", text: expect.stringMatching(/from lint-bot\[bot\].*From lint-bot\./s) },
  ]);
  expect(await maintainer.status(pull)).toMatch(/^### Verified/);
  expect(await maintainer.status(pull)).not.toContain("Left undone");
});

test("a question in mid-run is answered from the status, and the task that was running lands", async () => {
  const { held, implementer } = heldAt("T1");
  const world = await aPlanInReview({ switches: lagging, model: { planner: writesPlan(oneTaskPlan), implementer } });
  const { maintainer, pull, settled, conversations } = world;
  await maintainer.approve(pull);
  await held.reached;
  await maintainer.say(pull, "/plan what are you doing?");
  await expect.poll(() => maintainer.messages(pull), { timeout: 120_000 }).toHaveLength(1);
  held.open();
  await settled();

  expect(conversations("reviser")[0].assignment).toMatch(
    /T1 \(Add shout\): Writing, attempt 1.*Spent so far: [\d,]+ tokens/s,
  );
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/what are you doing.*Answered/s)]);
  expect(conversations("implementer")).toHaveLength(1);
  expect(await landedTasks(world)).toEqual(["T1"]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a mention starts a run, also in a new issue, and an approval after its end is answered", async () => {
  const { maintainer, reviewer, settled } = await aWorld({ switches: lagging });
  const first = await maintainer.openIssue(issue.title, `${issue.body}\n\ncc @planfirst`);
  const second = await maintainer.openIssue("Add colours", "Red.");
  await maintainer.say(second, "@planfirst can you plan this?");
  await settled();
  expect(await maintainer.awaitPull(first)).toBeGreaterThan(0);

  const pull = await maintainer.awaitPull(second);
  await maintainer.push((await maintainer.pull(pull)).head.ref, { "src/red.js": "\n" });
  await maintainer.say(pull, "/plan quit\n\nOn Monday at 9:15, planfirst wrote:\n> /plan resume");
  await settled();
  await reviewer.approve(pull);
  await settled();
  expect((await maintainer.messages(pull)).at(-1)).toMatch(
    /^@reviewer This run has ended, so your approval started nothing/,
  );
});
