import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import type { FoundLabel } from "../run/event.ts";
import { compareTimes, GHOST } from "../run/issue.ts";
import type { Api } from "./client.ts";

/** `id` is that of the event in the issue's timeline. */
type Labelling = { id: string; issue: number; event: FoundLabel };

const labelsQuery = `query Labels($owner: String!, $repo: String!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    defaultBranchRef { target { oid } }
    labels(first: 100, after: $cursor) { nodes { name } pageInfo { hasNextPage endCursor } }
  }
}`;

// The text and its history come in one answer, so no edit can fall between the two.
const issuesQuery = `query LabelledIssues($owner: String!, $repo: String!, $labels: [String!], $cursor: String) {
  repository(owner: $owner, name: $repo) {
    issues(first: 100, after: $cursor, states: OPEN, labels: $labels) {
      nodes {
        number title body lastEditedAt author { login }
        timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT]) {
          nodes {
            __typename
            ... on LabeledEvent { id createdAt label { name } actor { __typename login } }
            ... on UnlabeledEvent { label { name } }
          }
        }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
}`;

const label = z.object({ name: z.string() });

const labelsSchema = z.object({
  defaultBranchRef: z.object({ target: z.object({ oid: z.string() }) }).nullable(),
  labels: z.object({ nodes: z.array(label) }),
});

const timelineItem = z.discriminatedUnion("__typename", [
  z.object({
    __typename: z.literal("LabeledEvent"),
    id: z.string(),
    createdAt: z.string(),
    label,
    actor: z.object({ __typename: z.string(), login: z.string() }).nullable(),
  }),
  z.object({ __typename: z.literal("UnlabeledEvent"), label }),
  z.object({ __typename: z.literal("RenamedTitleEvent") }),
]);

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string(),
  lastEditedAt: z.string().nullable(),
  author: z.object({ login: z.string() }).nullable(),
  timelineItems: z.object({ nodes: z.array(timelineItem) }),
});

const issuesSchema = z.object({ issues: z.object({ nodes: z.array(issueSchema) }) });

/** The repository's labels, and the commit whose settings say which of them starts a run. */
export async function readLabels(api: Api): Promise<{ names: string[]; head: Sha | null }> {
  const { repository } = await api.octokit.graphql.paginate(labelsQuery, api.at);
  const { labels, defaultBranchRef } = labelsSchema.parse(repository);
  return { names: labels.nodes.map(({ name }) => name), head: defaultBranchRef?.target.oid ?? null };
}

/** Who put these labels on the open issues that have one now. Bots and deleted accounts are left out. */
export async function readLabellings(api: Api, labels: string[]): Promise<Labelling[]> {
  if (labels.length === 0) return [];
  const { repository } = await api.octokit.graphql.paginate(issuesQuery, { ...api.at, labels });
  return issuesSchema.parse(repository).issues.nodes.flatMap((issue) => labellingsOf(issue, labels));
}

function labellingsOf(issue: z.infer<typeof issueSchema>, labels: string[]): Labelling[] {
  const { number, title, body, lastEditedAt, author, timelineItems } = issue;
  return timelineItems.nodes.flatMap((item, index): Labelling[] => {
    if (item.__typename !== "LabeledEvent" || item.actor?.__typename !== "User") return [];
    const { id, createdAt: at, actor, label } = item;
    const later = timelineItems.nodes.slice(index + 1);
    if (!labels.includes(label.name) || later.some((next) => "label" in next && next.label.name === label.name)) {
      return [];
    }
    // Times are to the second, so an edit in the label's own second may have come after it.
    const edited =
      (lastEditedAt !== null && compareTimes(lastEditedAt, at) >= 0) ||
      later.some(({ __typename }) => __typename === "RenamedTitleEvent");
    const text = edited ? null : { title, body, author: author?.login ?? GHOST };
    return [{ id, issue: number, event: { kind: "label-found", by: actor.login, at, label: label.name, issue: text } }];
  });
}
