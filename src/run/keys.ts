import type { SettingsProblem } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { Plan, PlannedFile, Task, TaskId } from "../plan/plan.ts";
import { keepStart } from "../text/cut.ts";
import { digest } from "../text/digest.ts";
import { inline } from "../text/escape.ts";
import type { Feedback } from "./feedback.ts";
import type { Approval } from "./intent.ts";
import { issueKey } from "./issue.ts";
import type { LandJob } from "./job.ts";
import type { JobKey, Verified } from "./result.ts";
import { type Run, type RunRecord, readyKey } from "./run.ts";
import type { Facts } from "./situation.ts";

// Stored results and posted comments are found by these keys, so their values must never change. That is why each
// names the fields that it depends on: a whole object would give another key as soon as its type gained a field.

export function jobKey({ ref, run }: RunRecord, ...inputs: unknown[]): JobKey {
  return digest(issueKey(ref), run.number, ...inputs);
}

export function firstDraftKey(facts: RunRecord): JobKey {
  return jobKey(facts, "plan", facts.run.intent.answer?.map(({ by, text }) => ({ by, text })) ?? null);
}

export function landKey(facts: RunRecord, change: LandJob["change"], onto: Sha): JobKey {
  const fields =
    change.kind === "patch"
      ? { kind: change.kind, patch: { id: change.patch.id, base: change.patch.base } }
      : { kind: change.kind, id: change.id, path: change.path };
  return jobKey(facts, "land", fields, onto);
}

const BACKGROUND = "background-";

export function probeKey(facts: RunRecord, change: string): JobKey {
  return BACKGROUND + jobKey(facts, "probe", change);
}

/** Nobody waits for such a job, so it must not take a worker from one that somebody does wait for. */
export function isBackground(key: JobKey): boolean {
  return key.startsWith(BACKGROUND);
}

/** With the settings that decide whether commands pass, so that changing one runs the preflight again. */
export function preflightKey(facts: Facts, base: Sha, commands: string[]): JobKey {
  const { setup, services, env, image } = facts.snapshot.settingsFile.settings;
  // A field that is undefined leaves the key as it was before that field counted.
  return jobKey(facts, "preflight", base, commands, { setup, services, env, image: image ?? undefined });
}

/** With `approvers`, a result that an earlier release stored will not do, since it lacks the owners' groups. */
export function surveyKey(facts: Facts, base: Sha, files: PlannedFile[]): JobKey {
  const { image, approvers } = facts.snapshot.settingsFile.settings;
  const fields = files.map(({ action, path }) => ({ action, path }));
  return jobKey(
    facts,
    "survey",
    base,
    fields,
    ...(image === null ? [] : [image]),
    ...(approvers ? ["owner groups"] : []),
  );
}

/** Verified work outlives a new approval only if nothing that it was built on has changed. */
export function taskIdentity(plan: Plan, task: Task, earlier: ReadonlyMap<TaskId, string>): string {
  const { id, title, description, estimatedLines, setup, commands, expectations } = task;
  return digest(
    { id, title, description, estimatedLines, setup, commands, expectations },
    task.files.map(({ action, path }) => `${action} ${path}`).sort(),
    task.dependsOn.map((dependency) => earlier.get(dependency)).sort(),
    plan.questions.map((question) => [question.id, question.text, question.answer]),
    plan.approach,
  );
}

export function settingsMentionKey(problems: SettingsProblem[]): string {
  return digest(problems.map(({ line, message }) => `Line ${line}: ${inline(keepStart(message, 600))}`));
}

export function verificationMentionKey(
  approval: number,
  state: string,
  { key, kind, commit, change, subject, tree, flaky, withoutChange = null, ...verified }: Verified & { key?: JobKey },
  retries: number | null,
): string {
  const runs = verified.runs.map(({ command, exitCode, timedOut, durationMs, output }) => ({
    command,
    exitCode,
    timedOut,
    durationMs,
    output,
  }));
  return digest(approval, state, { key, kind, commit, change, subject, tree, runs, flaky, withoutChange }, retries);
}

/** By which the implementer's reply refers to one of the review's defects. */
export function defectKey(index: number): string {
  return `defect:${index}`;
}

export function effectKey(run: Run, ...parts: (string | number)[]): string {
  return [run.number, ...parts].join(":");
}

// The effects below are also looked up by the rules. Those that GitHub may refuse are tried again after each resume.

export function askKey(run: Run): string {
  return effectKey(run, "ask");
}

export function replyKey(run: Run, feedback: Feedback): string {
  return effectKey(run, "reply", feedback.key);
}

export function openPullKey(run: Run): string {
  return effectKey(run, "open-pull", run.intent.resumes);
}

export function dismissKey(run: Run, reviewId: number): string {
  return effectKey(run, "dismiss", reviewId, run.intent.resumes);
}

export function markReadyKey(run: Run, approvalNumber: number, draft: boolean): string {
  return readyKey(run, approvalNumber) + (draft ? run.intent.resumes : "no-draft");
}

/** The change that takes the plan file off the branch, under `keepPlan: false`. */
export function planRemovalId(approvalNumber: number): string {
  return `remove-plan:${approvalNumber}`;
}

/** Choices last as long as the approval under which they were chosen. */
export function choiceSubject(approval: Approval, subject: string): string {
  return `${approval.number}:${subject}`;
}

export function commandSubject(approval: Approval, command: string): string {
  return choiceSubject(approval, `command:${command}`);
}

/** A retry of the last verification, and its hint, concern the commit that it was asked for. */
export function verificationSubject(approval: Approval, head: Sha): string {
  return choiceSubject(approval, `verification:${head}`);
}
