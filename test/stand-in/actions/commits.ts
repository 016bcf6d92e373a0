import { z } from "zod";
import { type Commit, findCommit, type Identity, timestamp, writeCommit } from "../git/commits.ts";
import { type Diff, diffTrees } from "../git/diff.ts";
import { EMPTY_TREE, type Sha } from "../git/objects.ts";
import { noReplyEmail } from "../json/accounts.ts";
import { type Account, BOT, type Hub } from "../state.ts";

export const Person = z.object({
  name: z.string().min(1),
  email: z.string(),
  date: z.iso.datetime({ offset: true }).optional(),
});

type Draft = {
  tree: Sha;
  parents: Sha[];
  message: string;
  author?: z.infer<typeof Person>;
  committer?: z.infer<typeof Person>;
  signature?: string;
};

/** It has the layout of GitHub's, with its last line break, but nothing can check it. */
const SIGNATURE = "-----BEGIN PGP SIGNATURE-----\n\nc3RhbmQtaW4=\n-----END PGP SIGNATURE-----\n";

/** GitHub signs an app's commit if the app names no author, committer or signature. */
export async function commitAs(hub: Hub, by: Account, draft: Draft): Promise<Commit> {
  const signed = by === BOT && !draft.author && !draft.committer && !draft.signature;
  const date = timestamp();
  const dated = (person: z.infer<typeof Person>): Identity => ({ ...person, date: person.date ?? date });
  const author = dated(draft.author ?? { name: by.login, email: noReplyEmail(by) });
  const committer = dated(signed ? { name: "GitHub", email: "noreply@github.com" } : (draft.committer ?? author));
  const commit = await writeCommit(hub.objects, { ...draft, author, committer }, signed ? SIGNATURE : draft.signature);
  if (signed) hub.signedCommits.add(commit.sha);
  return commit;
}

/** Takes a SHA, a branch, a tag or `HEAD`. */
export function resolveCommit(hub: Hub, name: string): Promise<Commit | undefined> {
  const ref = name === "HEAD" ? hub.defaultBranch : name;
  const sha = ["", "refs/", "refs/heads/", "refs/tags/"].map((prefix) => hub.refs.get(prefix + ref)).find(Boolean);
  return findCommit(hub.objects, sha ?? name);
}

/** What a commit changed against its first parent. */
export async function diffOf(hub: Hub, commit: Commit): Promise<Diff> {
  const parent = await findCommit(hub.objects, commit.parents[0] ?? "");
  return diffTrees(hub.objects, parent?.tree ?? EMPTY_TREE, commit.tree);
}
