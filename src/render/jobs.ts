import { subjectOf, type TranscriptEntry } from "../agent/transcript.ts";
import { passed } from "../run/command-result.ts";
import type { ChangeJob, Job } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { FOLLOW_UP } from "../run/situation.ts";
import { keepStart } from "../text/cut.ts";
import { code, type Text, t } from "../text/rich-text.ts";
import { counted, short } from "../text/wording.ts";

/** In the app's own words alone. */
export function jobTitle(job: Job): string {
  switch (job.kind) {
    case "plan":
      return job.revision ? "Revision" : "Plan";
    case "change":
      return job.attempt > 1 ? `${nameOf(job)}, attempt ${job.attempt}` : nameOf(job);
    case "verify":
      if (job.under?.length) return "Verify a change on top of those ahead of it";
      return job.patch ? "Verify a change" : `Run the plan's commands on ${short(job.commit)}`;
    case "probe":
      return "Try further probes";
    case "review":
      return "Review";
    case "survey":
      return "Find code owners and files out of reach";
    case "land":
      return "Commit";
    case "catch-up":
      return "Merge the base";
    case "try-merge":
      return "Look for conflicts with the base";
    case "summarise":
      return "Summary";
    case "suggest":
      return "Suggestion";
  }
}

function nameOf({ assignment }: ChangeJob): string {
  if (assignment.kind === "task") return assignment.task.id;
  const names: Record<string, string> = { "follow-up": FOLLOW_UP, ci: "Repair of CI", conflict: "Merge of the base" };
  return names[assignment.kind] ?? "Repair";
}

const activities: Record<string, string> = {
  run: "running",
  read_file: "reading",
  list_files: "listing",
  search: "searching for",
  write_file: "writing",
  edit_file: "editing",
  explore: "exploring",
};

/** What a job is doing, from the end of its transcript. It follows "is". */
export function describeActivity(entries: TranscriptEntry[]): Text {
  const last = entries.at(-1);
  const call = entries.findLast(({ kind }) => kind === "call");
  if (!last) return t`setting up or running commands`;
  if (!call) return t`thinking`;
  const [tool, subject] = [call.tool ?? "", subjectOf(call)];
  const verb = Object.hasOwn(activities, tool) ? activities[tool] : "calling";
  const doing = t`${verb} ${code(keepStart(verb === "calling" || !subject ? `${tool} ${subject}`.trim() : subject, 80))}`;
  return last === call ? doing : t`thinking, after ${doing}`;
}

/** Plain text for the operator, which may quote a model or a command. */
export function describeOutcome(outcome: Outcome): string {
  switch (outcome.kind) {
    case "planned":
    case "reviewed":
    case "summarised":
      return outcome.failure === null ? outcome.kind : `gave up: ${outcome.failure}`;
    case "changed":
      return outcome.gaveUp === null
        ? `changed ${counted(outcome.paths.length, "file")}`
        : `gave up: ${outcome.gaveUp}`;
    case "verified": {
      const failed = outcome.runs.find((run) => !passed(run));
      return failed ? `failed: ${failed.command}` : "passed";
    }
    case "stacked":
      return outcome.outcome ? describeOutcome(outcome.outcome) : "those ahead of it conflict";
    case "surveyed":
      return "done";
    case "landed":
      return `landed ${short(outcome.commit)}`;
    case "caught-up":
      return outcome.refusal === null ? "caught up" : `refused: ${outcome.refusal}`;
    case "merge-tried":
      return counted(outcome.conflicts.length, "conflict");
    case "suggested":
      return outcome.reason === null ? "no plan suggested" : "suggested a plan";
    case "fault":
      return `fault: ${outcome.message}`;
    default:
      return outcome.kind;
  }
}
