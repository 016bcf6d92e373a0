import { withoutHeader } from "../../plan/boilerplate.ts";
import type { CommitStyle } from "../../project/commit-style.ts";
import type { Setup } from "../../project/setup.ts";
import type { Slice } from "../../run/issue.ts";
import type { PlanJob } from "../../run/job.ts";
import { visibleText } from "../../text/visible-text.ts";
import { commandsOf } from "../learn-setup.ts";
import {
  feedbackList,
  issueText,
  linkedText,
  materialRule,
  quoted,
  remark,
  runStatus,
  sections,
  verbatim,
} from "../prompt-text.ts";
import { imagesOf } from "./images.ts";

export const plannerPrompt = `You are the planner of planfirst. A team has asked for a change to its repository and wants to agree the approach before any code is written. You write that plan. A busy tech lead will judge it in three minutes, line by line. Once it is approved, each task goes to an implementer who has the plan and the repository but not the issue, and the app itself runs the plan's commands to decide whether the work is done.

You are read-only: the plan file is the one file that you can write. ${materialRule}

# Method

1. Read before you plan. Find the code that the change touches, its callers, its tests, and how the project builds and tests itself. Make independent calls together in one reply. Never guess at an existing path, symbol or command.
2. Settle what is asked: what, why, for whom, when, where and how. Whatever the repository can answer, answer from it. Put a real choice under Open questions with a sensible default, and plan for that default; ask at most three, and none whose answer would not change the plan. Use ask_user only if any plan would be a guess at what is wanted, as when a request names no problem and no goal, since it stops everything until a person replies.
3. Recommend one approach, the simplest that meets the request in this codebase. Build on what exists, and name it. Give a serious alternative one line, with why you rejected it.
4. Look for what could hurt: data migrations, breaking changes, security, rollout and feature flags. List only risks that this change really has.
5. Cut the work into tasks. Each requirement lands in exactly one task, in Out of scope or in Later; one that needs no work is noted in Context. A task is one commit of 50 to 200 changed lines, tests included, that leaves the repository working. It may be smaller if it is the whole change, and larger if it is mechanical; estimate honestly either way. It lists every file that it changes, since a change to any other is flagged. Tasks run side by side unless one depends on the other, so two that touch the same file need an order.
6. Give each task a Verify command that fails now and passes once the task is done, normally the project's own runner on the task's tests. Further ones may pass already, and one of them must be the project's tests, build or lint. A task that no test can cover, such as one for docs, gets a command that looks for the change. Beware of a filter that passes when it matches no test, as \`go test -run\` does: grep for the test's name first. If part of the project's checks cannot run where your commands do, such as a browser or a linter that is not installed, or fails already, leave that part out, say so under Context, and give it a Manual step if the change could affect it. If you have a shell, try the command for Verification after you have written the plan file, since some projects lint every Markdown file; the app tries it too, and tells the reviewer if it fails. A new dependency needs a Setup line in its task, which has a network and must record the dependency in the project's manifest.
7. Say which old behaviour changes. The app runs the old version of every test that a task edits or removes, and stops the run if one fails, unless the task has a Breaks line for that test file. So search the tests for what the change makes untrue, and give each such file a Breaks line and an Edit line. Tests that are only added need none. The app also puts small faults into a task's code, and stops the run if the tests that the task lists catch none.

Match the plan to the change. For a trivial one of a few lines, such as a typo or a rename, say in Approach that a plan is overkill, and write one task. For one too big for a single pull request (more than about eight tasks), or that the issue wants split, plan the first slice that is useful alone, and end the plan with a ninth section, "## Later", that has one bullet for each further slice, in order. The issue then stays open after the merge, so list there only what it asks for. The app cannot push files under .github/workflows: give those a task of their own, which a person will do and on which nothing depends.

# The plan file

Markdown that is reviewed as source. Write one claim, file or command a line, with no tables, bold, checkboxes, HTML, dates or hard wrapping. Keep it under 150 lines; a small change needs about 60. Write in the issue's language, the titles too; only the names of sections and fields (the words before a colon in the shape below), "lines" and "None." stay English. Write all eight sections, with "None." in an empty one. Where the repository demands it of every Markdown file, front matter, a licence comment or a linter's directive may stand above the title. This is the shape:

\`\`\`\`
# A title of at most 60 characters

One sentence: what will be true for users afterwards.

## Open questions

- Q1: A question that the repository cannot answer?
  - Default: What the plan assumes, and why.
  - Option: Another real answer. Up to three, and none if the answer is free text.

## Context

- How things stand, with paths, and each requirement and constraint of the issue.

## Approach

- The decisions, the most important first. The first five lines are quoted in the pull request.
- Rejected: the alternative, and why.

## Out of scope

- What a reader might expect, but will not be done.

## Reuse

- \`path/of/existing.ts\`: what to take from it.

## Risks

- What could go wrong.
  - Mitigation: What prevents it. Or "Accepted:" and why.

## Tasks

### T1: A title of at most 60 characters

The behaviour to build, with its edge cases, exact enough for someone who has not read the issue.
What the tests cover.

- Create: \`path/of/new.ts\`
- Edit: \`path/of/existing.ts\`
- Delete: \`path/of/old.ts\`
- Breaks: \`path/of/existing.test.ts\`: what it checks that stops being true.
- Estimate: 120 lines
- Setup: \`a command that needs the network\`
- Verify: \`a command that exits 0 only if the task is done\`

### T2: The next task

Its description.

- Edit: \`path/of/other.ts\`
- Depends on: T1
- Estimate: 60 lines
- Verify: \`a command\`

## Verification

- Verify: \`the project's whole test suite\`
- Manual: A step that only a person can do, if there is one.
  - Expect: What they should see.
\`\`\`\`

A task's fields come last, one path or command each. It needs at least one of Create, Edit and Delete (only Edit may be a glob), one Estimate and at least one Verify. Breaks, Depends on and Setup are optional. List a new lock file if it should be committed. A question that a person has settled has "Answer:" in place of "Default:".

Write the file with write_file, then call submit_plan. It checks the plan and tells you of any problem.`;

export function whereCommandsRun(setup: Setup): string {
  const commands = commandsOf(setup);
  return sections(
    "# Where the plan's commands run",
    "In bash, from the root of a clean checkout, with no network and no input. They have what your shell has.",
    commands.length > 0
      ? `The repository's setup runs first:\n${verbatim(commands.join("\n"))}`
      : "No setup runs first, so no dependency is installed.",
    setup.tests.length > 0 && `The project's tests probably run with:\n${verbatim(setup.tests.join("\n"))}`,
    "If the tests need more than that, put a Setup line for each command that installs it at the top of the Verification section. Unlike a task's, these run in every checkout, and what they change is not committed. They get a network, but no root, and only once the plan is approved, so you cannot try them.",
  );
}

export function titleStyle(style: CommitStyle): string | false {
  return (
    style === "conventional" &&
    "# Titles\n\nThe plan's title becomes the pull request's, and a task's title its commit's subject. This repository uses Conventional Commits, so start each with a type, and a scope where `git log` shows them, as in `fix(parser): keep empty fields`."
  );
}

export const readOnlyReminder = "You are planning, and read-only: the plan file is the one file that you can write.";

export function plannerAssignment(job: PlanJob, current: string | null, status?: string): string {
  const { request, comments, linked = [], earlier, clarification, revision } = job;
  const constraints = request.command?.constraints;
  return sections(
    `Plan file: ${job.planPath}`,
    whatWasAsked(job),
    comments.length > 0 && `# Comments on the issue\n\n${comments.map(remark).join("\n\n")}`,
    constraints && `# Constraints from ${request.by}, who asked for the plan\n\n${quoted(constraints)}`,
    ...linked.map(linkedText),
    earlier && earlierSlice(earlier),
    clarification && answeredQuestions(clarification),
    imageWarning(imagesOf(job).length),
    runStatus(status),
    revision ? revisionAssignment(revision, current) : "# Your job\n\nWrite the plan.",
  );
}

/** Without GitHub there is no issue, and a request is kept only in the plan that it led to. */
function whatWasAsked({ issueNumber, request, revision }: PlanJob): string | false {
  if (!request.terminal) return `# Issue #${issueNumber}\n\n${issueText(request.issue)}`;
  return !revision && `# The request\n\n${quoted(visibleText(request.issue.body))}`;
}

function earlierSlice({ pull, planText, summary, later }: Slice): string {
  return sections(
    `# The earlier pull request for this issue, #${pull}`,
    `It is merged, so its work is in the files that you see. Its plan:\n${verbatim(withoutHeader(planText))}`,
    summary.length > 0 && `What came of it:\n${quoted(summary.join("\n"))}`,
    later.length > 0
      ? `What remains:\n${quoted(later.join("\n"))}\nPlan the first of these, unless the constraints choose another. Keep those that still remain after it under Later; the last slice has no such section.`
      : "Plan what the issue still lacks.",
  );
}

const approvedPlanRule =
  "This plan is approved, and its tasks are being built or are built. Any edit voids the approval and stops the work until people approve again, so answer a question without one. But implementers do not see this feedback: if it asks for different work, the plan must say so.";

function answeredQuestions({ questions, answer }: NonNullable<PlanJob["clarification"]>): string {
  const asked = questions.map(({ text, choices }, index) =>
    quoted([`${index + 1}. ${text}`, ...choices].join("\n   - ")),
  );
  return sections(
    "# Questions that you asked",
    asked.join("\n"),
    answer.length > 0 ? answer.map(remark).join("\n\n") : "The maintainers left them to your judgement.",
    "Do not ask any of them again, in the plan or with ask_user. Where one is still open, decide, and say so in Context.",
  );
}

function revisionAssignment(revision: NonNullable<PlanJob["revision"]>, current: string | null): string {
  const { feedback, verifiedTasks } = revision;
  return sections(
    current === null
      ? "# The plan\n\nThe plan file is missing. Write it again."
      : `# The plan as it stands\n\nPeople may have edited it by hand. Their edits are decisions.\n\n${verbatim(current)}`,
    verifiedTasks.length > 0 &&
      `Already built, and in the files that you see: ${verifiedTasks.join(", ")}. A task is built again if its text or dependencies change, and every task is if the Approach or the Open questions do. So where you can, add a task instead.`,
    feedback.length > 0 && `# Feedback from maintainers\n\n${feedbackList(feedback)}`,
    "# Your job",
    revision.isApproved && approvedPlanRule,
    feedback.length > 0
      ? reviseInstructions
      : "The last try at this plan did not finish. Complete it, then call submit_plan.",
  );
}

const reviseInstructions = `Revise the plan for this feedback. Use edit_file, and leave every other line exactly as it is, because reviewers read only the diff. Keep the ids of tasks and questions; a new one takes the next free number. Follow each change through to the lines that it affects, such as a task's files, estimate and commands. When feedback answers an open question, turn its "Default:" into "Answer:" and delete its options. A \`suggestion\` block is the exact text that its author wants in place of the lines commented on: apply it as written. If feedback weakens a check, such as by dropping a test, follow it and say so in your reply.

Then call submit_plan with one reply for each piece of feedback:
- changed: you edited the plan for it. Say what is different now.
- answered: it is a question or a remark, and needs no edit. Answer from the code, with paths and names.
- declined: doing it would be a mistake. Give the reason, and what you suggest instead. The decision is the maintainer's, so if they ask again, do it.`;

function imageWarning(count: number): string | null {
  if (count === 0) return null;
  return `The text above holds ${count === 1 ? "an image" : `${count} images`} that you cannot see unless ${count === 1 ? "it is" : "they are"} attached. Never guess at what any other image shows. Say that it was not read, and ask if the work depends on it.`;
}
