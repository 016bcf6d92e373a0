import { z } from "zod";
import type { Change, Subject } from "../run/known.ts";
import { subjects, textValue, YES } from "../run/subjects.ts";

const post = z.object({ id: z.number(), body: z.string().nullish(), user: z.object({ type: z.string() }).nullish() });
const numbered = z.object({ number: z.number(), body: z.string().nullish() });

const payloadSchema = z
  .object({
    action: z.string(),
    ref: z.string(),
    before: z.string(),
    after: z.string(),
    id: z.number(),
    sha: z.string(),
    check_run: z.object({ id: z.number(), head_sha: z.string() }),
    issue: numbered.extend({ state: z.string().optional(), pull_request: z.object({}).nullish() }),
    pull_request: numbered.extend({ merged: z.boolean().nullish() }),
    label: z.object({ name: z.string() }).nullable(),
    comment: post,
    review: post,
    changes: z.object({ body: z.object({ from: z.string().nullable() }).optional() }),
  })
  .partial();

type Payload = z.infer<typeof payloadSchema>;

/** What a read must show once this webhook has come. A payload of an unexpected shape tells nothing. */
export function changesIn(name: string, payload: unknown): Change[] {
  const parsed = payloadSchema.safeParse(payload).data;
  return parsed ? changesOf(name, parsed).filter(({ from, to }) => from !== to) : [];
}

function changesOf(name: string, payload: Payload): Change[] {
  const { action, ref, before, after, issue, pull_request: pull, comment, review } = payload;
  if (name === "push" && ref && after) {
    return [{ subject: subjects.head(ref.replace("refs/heads/", "")), from: before, to: after }];
  }
  const { id, sha, check_run: check } = payload;
  if (name === "status" && id && sha)
    return [{ subject: subjects.ciResult(sha, subjects.ciResultId("status", id)), to: YES }];
  if (name === "check_run" && action === "completed" && check) {
    return [{ subject: subjects.ciResult(check.head_sha, subjects.ciResultId("check", check.id)), to: YES }];
  }
  if (name === "issues" && issue) return ofIssue(payload, issue);
  if (name === "issue_comment" && issue && comment) {
    return ofPost(subjects.post(issue.pull_request ? issue.number : null, "comment", comment.id), payload, comment);
  }
  if (!pull) return [];
  if (name === "pull_request") return ofPull(payload, pull);
  if (comment) return ofPost(subjects.post(pull.number, "line", comment.id), payload, comment);
  if (review && action === "dismissed") return [switched(subjects.dismissed(pull.number, review.id), true)];
  if (review?.user?.type === "Bot") return [{ subject: subjects.botReview(pull.number, review.id), to: YES }];
  return review ? ofPost(subjects.post(pull.number, "review", review.id), payload, review) : [];
}

function ofIssue(payload: Payload, { state, body }: NonNullable<Payload["issue"]>): Change[] {
  const { action, label } = payload;
  const subject = subjects.state(null);
  switch (action) {
    case "opened":
      return [{ subject, to: "open" }];
    case "closed":
      return [{ subject, from: "open", to: "closed" }];
    case "reopened":
      return [{ subject, from: "closed", to: "open" }];
    case "transferred":
    case "deleted":
      return [{ subject, from: state, to: "gone" }];
    case "labeled":
    case "unlabeled":
      return label ? [switched(subjects.label(label.name), action === "labeled")] : [];
    default:
      return edited(subjects.body(null), payload, body);
  }
}

function ofPull(payload: Payload, { number, merged, body }: NonNullable<Payload["pull_request"]>): Change[] {
  const subject = subjects.state(number);
  switch (payload.action) {
    case "closed":
      return [{ subject, from: "open", to: merged ? "merged" : "closed" }];
    case "reopened":
      return [{ subject, from: "closed", to: "open" }];
    case "converted_to_draft":
    case "ready_for_review":
      return [switched(subjects.draft(number), payload.action === "converted_to_draft")];
    default:
      return edited(subjects.body(number), payload, body);
  }
}

function ofPost(subject: Subject, payload: Payload, { body, user }: z.infer<typeof post>): Change[] {
  if (user?.type === "Bot") return [];
  if (payload.action === "deleted") return [{ subject, from: textValue(body), to: null }];
  const isNew = payload.action === "created" || payload.action === "submitted";
  return isNew ? [{ subject, from: null, to: textValue(body) }] : edited(subject, payload, body);
}

function edited(subject: Subject, { changes }: Payload, body: string | null | undefined): Change[] {
  return changes?.body ? [{ subject, from: textValue(changes.body.from), to: textValue(body) }] : [];
}

function switched(subject: Subject, on: boolean): Change {
  return on ? { subject, from: null, to: YES } : { subject, from: YES, to: null };
}
