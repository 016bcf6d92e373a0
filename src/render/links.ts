import type { Facts } from "../run/situation.ts";

/** The plan file at a commit or on a branch. */
export function planUrl({ run, snapshot }: Facts, ref: string): string {
  return `${snapshot.repositoryUrl}/blob/${encodePath(ref)}/${encodePath(run.intent.planPath)}`;
}

// Parentheses would end a Markdown link.
function encodePath(path: string): string {
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return encoded.replaceAll("(", "%28").replaceAll(")", "%29");
}
