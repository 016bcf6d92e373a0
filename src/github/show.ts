import type { Written } from "../git/branch-writer.ts";
import type { Sha } from "../git/objects.ts";
import type { CheckWrite, DescriptionUpdate, ShownCheck, ViewUpdate } from "../run/effect.ts";
import type { Api } from "./client.ts";
import { orRefusal } from "./errors.ts";
import type { LateParameters } from "./send.ts";

/** Writes one part of what people see of a run. */
export function show(api: Api, update: ViewUpdate): Promise<Written<unknown>> {
  return update.kind === "description" ? describe(api, update) : orRefusal(write(api, update));
}

/** GitHub has no conditional update, so the text that people share is read once more, as late as it can be. */
async function describe({ octokit, at }: Api, { pull, replaces, body }: DescriptionUpdate): Promise<Written<unknown>> {
  const { pulls } = octokit.rest;
  let hasChanged = false;
  const lateParameters: LateParameters = async () => {
    hasChanged = ((await pulls.get({ ...at, pull_number: pull })).data.body ?? "") !== replaces;
    return hasChanged ? null : { body };
  };
  const outcome = await orRefusal(pulls.update({ ...at, pull_number: pull, request: { lateParameters } }));
  return hasChanged ? { kind: "refused", reason: "It was edited meanwhile.", final: false } : outcome;
}

async function write(api: Api, update: Exclude<ViewUpdate, DescriptionUpdate>): Promise<void> {
  const { at } = api;
  const { checks, issues } = api.octokit.rest;
  switch (update.kind) {
    case "comment": {
      const { on, commentId, body } = update;
      if (commentId === null) await issues.createComment({ ...at, issue_number: on, body });
      else await issues.updateComment({ ...at, comment_id: commentId, body });
      return;
    }
    case "check":
      return writeCheck(api, update, update.replaces);
    case "close-check": {
      const closed = { status: "completed", conclusion: "cancelled", external_id: update.externalId } as const;
      await checks.update({ ...at, check_run_id: update.check.id, ...closed, output: update.output });
    }
  }
}

const ANNOTATIONS_PER_REQUEST = 50;

/** The app's check runs on a commit, newest first. People see the newest of each name. */
export async function listChecks({ octokit, at, app }: Api, commit: Sha): Promise<ShownCheck[]> {
  const query = { ...at, ref: commit, app_id: app.id, filter: "all", per_page: 100 } as const;
  const runs = await octokit.paginate(octokit.rest.checks.listForRef, query);
  return runs
    .toSorted((a, b) => b.id - a.id)
    .map((run) => ({
      id: run.id,
      name: run.name,
      externalId: run.external_id ?? "",
      open: run.status !== "completed",
    }));
}

/** A completed run cannot be opened again, so a new one of the same name takes its place. */
async function writeCheck({ octokit, at }: Api, write: CheckWrite, shown: ShownCheck | undefined): Promise<void> {
  const { name, state, title, summary, buttons } = write.check;
  const open = state === "queued" || state === "in_progress";
  // Each update adds its annotations to those already there, so they are sent with the last one only.
  const annotations = (open ? [] : write.check.annotations).map(({ path, line, level, message }) => ({
    path,
    start_line: line,
    end_line: line,
    annotation_level: level,
    message,
  }));
  const output = (page: number): { title: string; summary: string; annotations: typeof annotations } => ({
    title,
    summary,
    annotations: annotations.slice(page * ANNOTATIONS_PER_REQUEST, (page + 1) * ANNOTATIONS_PER_REQUEST),
  });
  const fields = {
    ...at,
    external_id: write.externalId,
    details_url: write.detailsUrl,
    ...(open ? { status: state } : { status: "completed" as const, conclusion: state }),
    output: output(0),
    actions: buttons,
  };
  const { data } = shown?.open
    ? await octokit.rest.checks.update({ ...fields, check_run_id: shown.id })
    : await octokit.rest.checks.create({ ...fields, name, head_sha: write.commit });

  for (let page = 1; page * ANNOTATIONS_PER_REQUEST < annotations.length; page++) {
    await octokit.rest.checks.update({ ...at, check_run_id: data.id, output: output(page) });
  }
}
