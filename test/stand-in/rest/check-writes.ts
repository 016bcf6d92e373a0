import { z } from "zod";
import { addCheckRun, emitCheckRun } from "../actions/checks.ts";
import { bytesUpTo } from "../actions/posts.ts";
import { findCommit, timestamp } from "../git/commits.ts";
import { isSha } from "../git/objects.ts";
import { parse, Refusal } from "../http/refusal.ts";
import { actor, type Call, created, ok, REPO, type Reply, route } from "../http/route.ts";
import { checkRunJson } from "../json/checks.ts";
import { appOf, type CheckRun } from "../state.ts";
import { checkRunIn } from "./checks.ts";

const Time = z.iso.datetime({ offset: true }).transform((time) => timestamp(Date.parse(time)));

const Annotation = z
  .object({
    path: z.string(),
    start_line: z.int(),
    end_line: z.int(),
    start_column: z.int().optional(),
    end_column: z.int().optional(),
    annotation_level: z.enum(["notice", "warning", "failure"]),
    message: bytesUpTo(65_536),
    title: z.string().max(255).optional(),
    raw_details: bytesUpTo(65_536).optional(),
  })
  .refine((note) => note.end_line >= note.start_line, "end_line must not be before start_line")
  .refine(
    (note) => note.start_line === note.end_line || (note.start_column ?? note.end_column) === undefined,
    "columns are allowed only when start_line and end_line are the same",
  );

const Output = z.object({
  title: z.string(),
  summary: bytesUpTo(65_535),
  text: bytesUpTo(65_535).optional(),
  annotations: z.array(Annotation).max(50).optional(),
});

const Action = z.object({ label: z.string().max(20), description: z.string().max(40), identifier: z.string().max(20) });

const RunEdit = z
  .object({
    name: z.string().min(1),
    external_id: z.string(),
    details_url: z.string(),
    status: z.enum(["queued", "in_progress", "completed"]),
    conclusion: z.enum(["success", "failure", "neutral", "skipped", "cancelled", "timed_out", "action_required"]),
    started_at: Time,
    completed_at: Time,
    output: Output.partial({ title: true }),
    actions: z.array(Action).max(3),
  })
  .partial();
const NewRun = RunEdit.extend({ name: z.string().min(1), head_sha: z.string(), output: Output.optional() });

function editIn<T extends z.infer<typeof RunEdit>>({ caller, body }: Call, schema: z.ZodType<T>): T {
  if (caller.kind !== "installation") throw new Refusal(403, "You must authenticate via a GitHub App.");
  const edit = parse(schema, body);
  if (!edit.conclusion && (edit.status === "completed" || edit.completed_at)) {
    throw new Refusal(422, 'Invalid request.\n\n"conclusion" wasn\'t supplied.');
  }
  return edit;
}

function apply(run: CheckRun, edit: z.infer<typeof RunEdit>): void {
  const { annotations = [], ...output } = edit.output ?? {};
  run.name = edit.name ?? run.name;
  run.externalId = edit.external_id ?? run.externalId;
  run.detailsUrl = edit.details_url ?? run.detailsUrl;
  run.startedAt = edit.started_at ?? run.startedAt;
  run.output = { ...run.output, ...output };
  run.annotations.push(...annotations);
  run.actions = edit.actions ?? run.actions;
  if (edit.conclusion) {
    run.status = "completed";
    run.conclusion = edit.conclusion;
    run.completedAt = edit.completed_at ?? timestamp();
  }
  // A request to reopen a completed run succeeds, and reopens nothing.
  if (run.status !== "completed") run.status = edit.status ?? run.status;
}

async function createRun(call: Call): Promise<Reply> {
  const { hub } = call;
  const edit = editIn(call, NewRun);
  const head = isSha(edit.head_sha) && (await findCommit(hub.objects, edit.head_sha));
  if (!head) throw new Refusal(422, `No commit found for SHA: ${edit.head_sha}`);
  const run = addCheckRun(hub, actor(call), head, edit.name);
  apply(run, edit);
  emitCheckRun(hub, run, "created", actor(call));
  if (edit.conclusion) emitCheckRun(hub, run, "completed", actor(call));
  return created(checkRunJson(hub, run));
}

function updateRun(call: Call): Reply {
  const run = checkRunIn(call);
  const edit = editIn(call, RunEdit);
  const { id } = appOf(actor(call));
  if (id !== appOf(run.suite.bot).id) {
    throw new Refusal(
      403,
      `Invalid app_id \`${id}\` - check run can only be modified by the GitHub App that created it.`,
    );
  }
  apply(run, edit);
  if (edit.conclusion) emitCheckRun(call.hub, run, "completed", actor(call));
  return ok(checkRunJson(call.hub, run));
}

export const checkWriteRoutes = [
  route(`POST ${REPO}/check-runs`, "checks", createRun),
  route(`PATCH ${REPO}/check-runs/{check_run_id}`, "checks", updateRun),
];
