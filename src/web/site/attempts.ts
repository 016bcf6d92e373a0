import { html } from "hono/html";
import { passed } from "../../run/command-result.ts";
import type { Changed, Result } from "../../run/result.ts";
import { CI, CONFLICT, FOLLOW_UP, VERIFICATION } from "../../run/situation.ts";
import { evidence, modelsAccount } from "../../run/status/evidence.ts";
import type { Step } from "../../run/status.ts";
import { list, quote } from "../../text/rich-text.ts";
import { counted, short } from "../../text/wording.ts";
import type { Html } from "../html.ts";
import type { ShownJob } from "./jobs.ts";
import { blocks, diff, folded, type Look, state, stepLooks } from "./markup.ts";

const stepIds = { "follow-up": FOLLOW_UP, ci: CI, conflict: CONFLICT, repair: VERIFICATION, defects: VERIFICATION };

const stepOf = ({ assignment, taskId }: Changed): string =>
  assignment === "task" ? (taskId ?? "") : stepIds[assignment];

/** For each step, by the id of its part: what its check says, and every attempt at it, under this approval or an earlier one. */
export function stepSections(steps: Step[], results: Result[], jobs: ShownJob[], path: string): Record<string, Html> {
  const changes = results.filter((result) => result.kind === "changed");
  const ids = new Set([...steps.map(({ id }) => id), ...changes.map(stepOf)]);
  const sections = [...ids].map((id) => {
    const step = steps.findLast((each) => each.id === id);
    const attempts = changes
      .filter((change) => stepOf(change) === id)
      .map((change) =>
        attempt(
          change,
          results,
          jobs.findLast(({ key }) => key === change.key),
          path,
        ),
      );
    const summary = html`<h2>${id}${step?.title && `: ${step.title}`}</h2> ${step && state(stepLooks[step.state], step.label)}`;
    const content = html`<div>${blocks(step?.details ?? [])}</div>${attempts.length > 0 && html`<h3>Attempts</h3>${attempts}`}`;
    const needsPerson = step?.state === "blocked" || step?.state === "failed";
    return [`step-${id}`, html`<section>${folded(summary, content, needsPerson)}</section>`];
  });
  return Object.fromEntries(sections);
}

function attempt(change: Changed, results: Result[], job: ShownJob | undefined, path: string): Html {
  const { patch, paths, lines, findings, gaveUp, summary } = change;
  const verifications = results
    .filter((result) => result.kind === "verified")
    .filter((each) => each.change === patch.id);
  const remarks = [gaveUp ?? "", ...findings.map(({ message }) => message)].map((message) => quote(message));
  const content = html`${job && html`<p><a href="${path}/jobs/${job.number}">The agent's steps</a></p>`}
<div>${blocks([...modelsAccount(summary, 4_000), ...list(remarks), ...verifications.flatMap(evidence)])}</div>
${change.diff !== "" && diff(change.diff)}`;
  const size = `${counted(paths.length, "file")}, ${counted(lines, "line")}`;
  return folded(
    html`${job?.title ?? "An attempt"} ${state(...verdictOf(change, results))} <span class="soft">${size}</span>`,
    content,
  );
}

function verdictOf({ patch, gaveUp }: Changed, results: Result[]): [Look, string] {
  const about = results.filter((result) => "change" in result && result.change === patch.id);
  const committed = about.findLast((result) => result.kind === "committed");
  const hasLanded = results.some(({ key, kind }) => kind === "landed" && key === committed?.key);
  if (committed && hasLanded) return ["good", `Committed as ${short(committed.commit)}`];
  const verified = about.findLast((result) => result.kind === "verified");
  if (verified) return verified.runs.every(passed) ? ["soft", "Its commands passed; not committed"] : ["bad", "Failed"];
  return gaveUp === null ? ["soft", "Not verified"] : ["bad", "The model gave up"];
}
