import { z } from "zod";
import { GHOST, type IssueText } from "../run/issue.ts";

// The parts of GitHub's webhook payloads that the app reads.

const user = z.object({ login: z.string(), type: z.string().optional() });

export const envelope = z.object({
  action: z.string().optional(),
  installation: z.object({ id: z.number() }),
  sender: user.nullish(),
});

export const inRepository = z.object({
  repository: z.object({
    id: z.number(),
    name: z.string(),
    owner: z.object({ login: z.string() }),
    default_branch: z.string(),
  }),
});

const issue = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  user: user.nullish(),
  updated_at: z.string(),
  comments: z.number().optional(),
  pull_request: z.object({}).nullish(),
});

export function issueText({ title, body, user }: z.infer<typeof issue>): IssueText {
  return { title, body: body ?? "", author: user?.login ?? GHOST };
}

export const issues = z.object({ issue, label: z.object({ name: z.string() }).nullish() });

export const issueComment = z.object({
  issue,
  comment: z.object({ id: z.number(), html_url: z.string(), body: z.string(), created_at: z.string() }),
});

export const pullRequest = z.object({
  pull_request: z.object({
    number: z.number(),
    updated_at: z.string(),
    head: z.object({ sha: z.string(), ref: z.string(), repo: z.object({ id: z.number() }).nullish() }),
  }),
  review: z
    .object({ id: z.number(), state: z.string(), commit_id: z.string().nullish(), submitted_at: z.string().nullish() })
    .optional(),
});

export const push = z.object({ ref: z.string() });

export const checkRun = z.object({
  check_run: z.object({ external_id: z.string().nullish() }),
  requested_action: z.object({ identifier: z.enum(["retry", "skip", "accept"]) }).optional(),
});

export const checkSuite = z.object({ check_suite: z.object({ head_sha: z.string() }) });

export const mergeGroup = z.object({ merge_group: z.object({ head_sha: z.string() }) });

const repositories = z.array(z.object({ id: z.number(), full_name: z.string() })).default([]);

export const installation = z.object({ repositories, repositories_added: repositories });
