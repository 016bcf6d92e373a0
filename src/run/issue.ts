import { z } from "zod";

export type Login = string;

/** GitHub's name for a deleted account. */
export const GHOST: Login = "ghost";

/** An instant as GitHub gives it: ISO 8601, to the second. */
export type Timestamp = string;

export type IssueRef = z.infer<typeof issueRefSchema>;
export const issueRefSchema = z.object({
  installationId: z.number(),
  repositoryId: z.number(),
  owner: z.string(),
  repo: z.string(),
  number: z.number(),
});

export type RepositoryRef = Omit<IssueRef, "number">;

export type IssueKey = string;

/** Events that concern a whole repository are filed under this issue number, which GitHub never gives out. */
export const WHOLE_REPOSITORY = 0;

// By id, because a repository can be renamed.
export function issueKey(issue: Pick<IssueRef, "repositoryId" | "number">): IssueKey {
  return `${issue.repositoryId}#${issue.number}`;
}

export type IssueText = z.infer<typeof issueTextSchema>;
export const issueTextSchema = z.object({ title: z.string(), body: z.string(), author: z.string() });

/** Something that a person wrote. */
export type Remark = z.infer<typeof remarkSchema>;
export const remarkSchema = z.object({ by: z.string(), text: z.string() });

/** An issue or pull request that a request links. */
export type Linked = z.infer<typeof linkedSchema>;
export const linkedSchema = issueTextSchema.extend({ number: z.number(), comments: remarkSchema.array() });

/** A merged run of the same issue. `later` is what its plan left for further pull requests. */
export type Slice = z.infer<typeof sliceSchema>;
export const sliceSchema = z.object({
  pull: z.number(),
  planText: z.string(),
  summary: z.string().array(),
  later: z.string().array(),
});

/** Negative if `a` is earlier, 0 within the same second. */
export function compareTimes(a: Timestamp, b: Timestamp): number {
  return Math.floor(Date.parse(a) / 1000) - Math.floor(Date.parse(b) / 1000);
}
