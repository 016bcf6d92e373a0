import { type Invariant, Violation } from "../../test/simulation/violation.ts";
import type { Evidence } from "./evidence.ts";

const MAX_STARTS = 5;

/** Each gives a sentence for each thing that is wrong. */
const rules: Partial<Record<Invariant, (evidence: Evidence) => string[]>> = {
  approval: ({ flow, commits, approvals, refUpdates }) =>
    commits
      .filter(({ sha, code }) => code.length > 0 && !flow.pushes.includes(sha))
      .filter(({ sha, plan }) => {
        const pushed = refUpdates.find((update) => update.sha === sha);
        return !approvals.some((approval) => approval.plan === plan && approval.at <= pushed?.at);
      })
      .map(({ sha }) => `${sha} holds code that no approval covers.`),

  green: ({ commits }) =>
    commits
      .filter(({ green, passes, checks }) => {
        const recorded = checks.some(
          ({ name, conclusion }) => name.endsWith("Verification") && conclusion === "success",
        );
        return green && !(passes && recorded);
      })
      .map(({ sha }) => `${sha} is green, and its commands fail or have no recorded pass.`),

  // Nobody in these flows skips or quits.
  neutral: ({ commits }) =>
    commits
      .flatMap(({ checks }) => checks)
      .filter(({ conclusion }) => conclusion === "neutral" || conclusion === "skipped")
      .map(({ name, conclusion }) => `"${name}" is ${conclusion}.`),

  fastForward: ({ flow, commits, refUpdates, finalPlan }) => [
    ...refUpdates.filter(({ force }) => force).map(({ sha }) => `${sha} was force-pushed.`),
    ...flow.pushes
      .filter((push) => !commits.some(({ sha }) => sha === push))
      .map((sha) => `A person's ${sha} is gone.`),
    ...flow.phrases.filter((phrase) => !finalPlan.includes(phrase)).map((phrase) => `The plan lost "${phrase}".`),
  ],

  fence({ flow: { halted }, refUpdates }) {
    const late = refUpdates.filter(
      ({ at }) => halted && at >= halted.from && at < (halted.to ?? Number.POSITIVE_INFINITY),
    );
    // One may have been in flight.
    return new Set(late.map(({ sha }) => sha)).size > 1
      ? ["Several commits were pushed after the app showed that it had halted."]
      : [];
  },

  once: ({ pulls, branches, commits, appPosts }) => [
    ...(pulls === 1 && branches === 1 ? [] : [`It has ${pulls} pull requests and ${branches} branches.`]),
    ...repeated(commits.map(({ message }) => message).filter((message) => message !== "Edit by hand")).map(
      (message) => `The commit ${JSON.stringify(message)} was made twice.`,
    ),
    ...appPosts
      .flatMap((posts) => repeated(posts.map(({ body }) => body.split("\n").at(-1))))
      .map((marker) => `The comment ${marker} was posted twice.`),
  ],

  limits({ flow, conversations }) {
    const allowed = MAX_STARTS * (flow.variety.failsOnce ? 2 : 1) * (1 + flow.resumes + (flow.halted ? 1 : 0));
    return [...new Set(conversations)]
      .filter((job) => conversations.filter((other) => other === job).length > allowed)
      .map((job) => `The ${job} was started more than ${allowed} times.`);
  },

  reply({ flow, lineComments, appPosts: [, inConversation, onLines] }) {
    // A note for the implementer is answered at the end, which a closed pull request never reaches.
    const owed = lineComments.filter(
      ({ body }) => flow.variety.afterApproval !== "closes" || body.startsWith("Replace"),
    );
    const counts = [
      ...owed.map(({ id }) => onLines.filter((reply) => reply.in_reply_to_id === id).length),
      ...flow.commands.map((url) => inConversation.filter(({ body }) => body.includes(url)).length),
    ];
    return counts.filter((count) => count !== 1).map((count) => `A comment has ${count} replies.`);
  },

  openCheck: ({ commits }) =>
    commits
      .flatMap(({ checks }) => checks)
      .filter(({ status }) => status !== "completed")
      .map(({ name, status, head_sha }) => `"${name}" is ${status} on ${head_sha}.`),
};

const repeated = (items: string[]) => items.filter((item, index) => items.indexOf(item) !== index);

export function judge(evidence: Evidence) {
  return Object.entries(rules).flatMap(([invariant, rule]) =>
    rule(evidence).map((detail) => new Violation(invariant, `Issue #${evidence.flow.issue}: ${detail}`)),
  );
}
