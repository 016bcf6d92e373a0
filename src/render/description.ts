import { inStyle, typeOf } from "../project/commit-style.ts";
import { firstDraft } from "../run/assess/planning.ts";
import { commitStyle } from "../run/commit-messages.ts";
import { isImplementation, type Situation } from "../run/situation.ts";
import { describeEnding, planUrl, type RunWithStatus } from "../run/status/status-of.ts";
import { keepStart } from "../text/cut.ts";
import { code } from "../text/escape.ts";
import { code as codeSpan, heading, quote, section, series, t } from "../text/rich-text.ts";
import { commitText } from "../text/triggers.ts";
import { folded, line, markdown, markdownText, type Part } from "./markdown.ts";
import { tokensUsed } from "./status-comment.ts";

const APPROACH_LINES = 5;

/** Leaves room for what people add around the app's block. */
const MAX_BYTES = 45_000;

/** Stands before the title where GitHub has no drafts. */
export const NOT_READY = "[Plan only] ";

export function pullTitle(situation: Situation): string {
  const { run, snapshot } = situation;
  const plan = snapshot.branch?.plan?.plan;
  const title = commitText(keepStart(plan?.title ?? run.intent.request.issue.title, 200)) || "Plan";
  const paths = plan?.tasks.flatMap(({ files }) => files.map(({ path }) => path)) ?? [];
  return inStyle(commitStyle(situation), typeOf(title, paths), title);
}

/** The app's block, and below it the repository's template, which is people's to fill in. */
export function firstDescription(situation: RunWithStatus): string {
  const template = firstDraft(situation)?.customs?.pullTemplate.replaceAll(START, "").replaceAll(END, "");
  return [wrapped(description(situation) ?? ""), template].filter(Boolean).join("\n\n");
}

/** The app's block of the pull request's description. Null when it is to be left as it is. */
export function description(situation: RunWithStatus): string | null {
  const { stage, ref, snapshot, run, status } = situation;
  if (stage.phase === "ended" && stage.ending.verifiedHead !== null) return null;

  const plan = run.intent.approval?.plan ?? snapshot.branch?.plan?.plan;
  const points = (plan?.approachPoints ?? []).slice(0, APPROACH_LINES).map((point) => quote(point));
  const breaks = (plan?.tasks ?? []).flatMap(({ id, breaks = [] }) =>
    breaks.map(({ path, text }) => t`${id}, ${codeSpan(path)}: ${text}`),
  );
  const approach = markdown([
    ...section(heading(2, "Approach"), points),
    ...section(heading(2, "Breaks old behaviour"), breaks),
    ...section(
      heading(2, "Left for later pull requests"),
      (plan?.later ?? []).map((slice) => quote(slice)),
    ),
  ]);
  const outcome = plan && line(plan.outcome);
  if (stage.phase === "ended") {
    return markdown([
      `Planned for #${ref.number}. ${markdownText(describeEnding(situation, stage.ending))}`,
      outcome,
      approach,
    ]);
  }
  if (!isImplementation(stage)) {
    const intro = `The plan for #${ref.number}, in ${code(run.intent.planPath)}. No code is written for it until it is approved.`;
    return markdown(
      [
        notReadyNote(situation),
        intro,
        outcome,
        plannerNote(situation),
        approach,
        ...yourMove,
        tokensUsed({ usage: status.usage }),
      ],
      MAX_BYTES,
    );
  }

  const { approval } = stage;
  const approved = `[The plan](${planUrl(situation, approval.commit)}) was approved by ${markdownText(series(approval.approvers))}.`;
  if (!status.summary) {
    const intro = `Implementing #${ref.number}. ${approved} Each task reports in its own check.`;
    return markdown([notReadyNote(situation), intro, outcome, approach], MAX_BYTES);
  }
  const partial = plan?.later || status.steps.some(({ kind, state }) => kind === "task" && state === "skipped");
  const intro = `${partial ? "Part of" : "Closes"} #${ref.number}. ${approved}`;
  return markdown([intro, outcome, approach, ...status.summary, tokensUsed({ usage: status.usage })], MAX_BYTES);
}

function notReadyNote({ snapshot }: Situation): Part {
  return (
    snapshot.pull?.draft === false &&
    "**Do not merge yet.** This pull request is not a draft, but its work is not finished."
  );
}

function plannerNote({ stage, snapshot }: Situation): Part {
  if (stage.phase !== "in_review" || stage.plannerFailure === null || snapshot.branch?.plan?.plan) return null;
  return `**The planner did not finish this plan.** ${line(stage.plannerFailure, 1_500)} Finish it by hand, give feedback, or comment \`/plan quit\`.`;
}

const yourMove = [
  `## Your move

- **Comment** on the plan's lines, under Files changed. One review gives one revision, and every comment gets a reply.
- **Approve** to start the work. That approves this plan, not the code to come.
- **Close** this pull request if the work is not worth doing. That is a fine outcome.`,
  folded(
    t`What to check`,
    `- **Scope:** it covers the issue, and nothing else.
- **Approach:** you would build it this way.
- **Reuse:** it builds on what the repository has.
- **Risks:** migrations, breaking changes and rollout are dealt with.
- **Verification:** the commands would fail if the work were wrong.
- **Size:** you could review each task in one sitting.`,
  ),
];

const START = "<!-- planfirst:begin -->";
const END = "<!-- planfirst:end -->";

/** Puts the app's block into a description. All that people wrote around it stays, and so do the boxes that they ticked. */
export function withBlock(description: string, block: string): string {
  const start = description.indexOf(START);
  const end = description.indexOf(END, start);
  if (start === -1 || end === -1) {
    // With one marker gone, there is no telling the old block from what people wrote, so all of it stays.
    const theirs = description.replaceAll(START, "").replaceAll(END, "").trimEnd();
    return [theirs, wrapped(block)].filter(Boolean).join("\n\n");
  }

  const old = description.slice(start, end + END.length).replaceAll("\r\n", "\n");
  const ticked = new Set([...old.matchAll(/^- \[[xX]\] (.*)$/gm)].map(([, item]) => item));
  const fresh = wrapped(block.replace(/^- \[ \] (.*)$/gm, (line, item) => (ticked.has(item) ? `- [x] ${item}` : line)));
  return fresh === old ? description : description.slice(0, start) + fresh + description.slice(end + END.length);
}

function wrapped(block: string): string {
  return `${START}\n\n${block}\n\n${END}`;
}
