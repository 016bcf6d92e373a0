import { z } from "zod";
import { closeIssue, editIssue } from "../actions/issues.ts";
import { Description, Title } from "../actions/posts.ts";
import { mergeStateOf, openPull, reopenPull, retargetPull } from "../actions/pulls.ts";
import { arranged, paged } from "../http/paging.ts";
import { invalid, parse } from "../http/refusal.ts";
import { actor, authorOr, type Call, created, ok, REPO, type Reply, route } from "../http/route.ts";
import { commitJson, fileChangeJson } from "../json/git.ts";
import { pullJson, simplePullJson } from "../json/pulls.ts";
import { OWNER, pullsOf } from "../state.ts";
import { diffReply } from "./commits.ts";
import { inState, pullIn } from "./lookup.ts";

const MAX_FILES = 3000;
const MAX_COMMITS = 250;

const NewPull = z.object({
  title: Title,
  body: Description.nullish(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});
const PullEdit = NewPull.pick({ title: true, body: true, base: true })
  .extend({ state: z.enum(["open", "closed"]) })
  .partial();

const branchName = (text: string): string => text.replace(`${OWNER.login}:`, "").replace(/^refs\/heads\//, "");

async function createPull(call: Call): Promise<Reply> {
  const { hub } = call;
  const { title, body, head, base, draft } = parse(NewPull, call.body);
  if (draft && hub.switches.refuseDrafts) {
    throw invalid("PullRequest", "Draft pull requests are not supported in this repository.");
  }
  const proposal = { title, body: body ?? "", headRef: branchName(head), baseRef: branchName(base), draft };
  return created(pullJson(hub, await openPull(hub, actor(call), proposal)));
}

async function getPull(call: Call): Promise<Reply> {
  const { hub } = call;
  const pull = pullIn(call);
  if (call.accept.includes(".diff")) return diffReply(pull.changes.diff);
  return ok(pullJson(hub, pull, await mergeStateOf(hub, pull)));
}

function listPulls(call: Call): Reply {
  // GitHub ignores a `head` filter that lacks the `owner:` prefix.
  const head = call.query("head")?.includes(":") ? call.query("head") : undefined;
  const pulls = inState(call, pullsOf(call.hub))
    .filter(({ headRef }) => !head || head === `${OWNER.login}:${headRef}`)
    .filter(({ baseRef }) => baseRef === (call.query("base") ?? baseRef));
  return paged(call, arranged(call, pulls, "desc"), (pull) => simplePullJson(call.hub, pull));
}

async function updatePull(call: Call): Promise<Reply> {
  const { hub } = call;
  const pull = pullIn(call);
  const user = authorOr(call, pull.user, "write");
  const edit = parse(PullEdit, call.body);
  if (edit.state === "open") await reopenPull(hub, pull, user);
  if (edit.base) await retargetPull(hub, pull, user, edit.base);
  editIssue(hub, pull, user, edit);
  if (edit.state === "closed") closeIssue(hub, pull, user);
  return ok(pullJson(hub, pull));
}

export const pullRoutes = [
  route(`POST ${REPO}/pulls`, "pull_requests", createPull),
  route(`GET ${REPO}/pulls`, "pull_requests", listPulls),
  route(`GET ${REPO}/pulls/{pull_number}`, ["pull_requests", "contents"], getPull),
  route(`PATCH ${REPO}/pulls/{pull_number}`, "pull_requests", updatePull),
  route(`GET ${REPO}/pulls/{pull_number}/files`, "pull_requests", (call) => {
    const { head, diff } = pullIn(call).changes;
    return paged(call, diff.files.slice(0, MAX_FILES), (file) => fileChangeJson(call.hub, head.sha, file));
  }),
  route(`GET ${REPO}/pulls/{pull_number}/commits`, "pull_requests", (call) =>
    paged(call, pullIn(call).changes.commits.slice(0, MAX_COMMITS), (commit) => commitJson(call.hub, commit)),
  ),
];
