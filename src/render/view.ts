import type { Sha } from "../git/objects.ts";
import { type Check, externalId, type ShownCheck } from "../run/check.ts";
import { findMarked, marker, type View, type ViewUpdate } from "../run/effect.ts";
import type { Facts } from "../run/situation.ts";
import type { Comment } from "../run/snapshot.ts";
import type { RunWithStatus } from "../run/status/status-of.ts";
import { checks, supersededCheck } from "./checks.ts";
import { description, withBlock } from "./description.ts";
import { statusComment, statusOnIssue } from "./status-comment.ts";

/** What GitHub should show of a run. Comments and a description that are already right are left out. */
export function view(situation: RunWithStatus): View {
  const { ref, run, snapshot, status } = situation;
  const { issue, pull } = snapshot;
  const key = `${run.number}:status`;

  const updateOf = (on: number, comments: Comment[], text: string): View["texts"] => {
    const existing = findMarked(comments, key);
    const body = `${text}\n\n${marker(key)}`;
    return existing?.body === body ? [] : [{ kind: "comment", on, commentId: existing?.id ?? null, body }];
  };
  const block = pull && description(situation);
  const texts = [
    ...(pull ? updateOf(pull.number, pull.comments, statusComment(status)) : []),
    ...(issue.gone ? [] : updateOf(ref.number, issue.comments, statusOnIssue(status))),
  ];
  if (pull && block && withBlock(pull.body, block) !== pull.body) {
    texts.push({ kind: "description", pull: pull.number, rewrite: (current) => withBlock(current, block) });
  }
  return { texts, checks: checks(status) };
}

/** The writes that turn a commit's check runs, `shown` newest first, into `checks`. */
export function checkUpdates(facts: Facts, commit: Sha, checks: Check[], shown: ShownCheck[]): ViewUpdate[] {
  const { ref, run, snapshot } = facts;
  const detailsUrl = `${snapshot.repositoryUrl}/issues/${run.intent.pull ?? ref.number}`;
  const newest = (name: string): ShownCheck | undefined => shown.find((each) => each.name === name);
  // An open check run has a newer one beside it only after a write that was in flight when its pass was taken over.
  const unwanted = shown.filter(
    (each) => each.open && (each !== newest(each.name) || !checks.some(({ name }) => name === each.name)),
  );
  const changed = checks.flatMap((check): ViewUpdate[] => {
    const [id, replaces] = [externalId(ref.number, run.number, check), newest(check.name)];
    // GitHub may show the check run that was completed last, so the wanted one is written again after closing its twin.
    const isShown = replaces?.externalId === id && !unwanted.some(({ name }) => name === check.name);
    return isShown ? [] : [{ kind: "check", commit, check, detailsUrl, externalId: id, replaces }];
  });
  return [
    ...unwanted.map((check): ViewUpdate => ({ kind: "close-check", check, output: supersededCheck })),
    ...changed,
  ];
}
