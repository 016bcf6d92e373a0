import { z } from "zod";
import { recordEvent } from "../actions/issues.ts";
import { parse, Refusal } from "../http/refusal.ts";
import { actor, authorOr, type Call, created, ok, REPO, route } from "../http/route.ts";
import { teamJson, userJson } from "../json/accounts.ts";
import { nodeId } from "../json/links.ts";
import { simplePullJson } from "../json/pulls.ts";
import { type Account, findAccount, fullName, hasRole, type Pull } from "../state.ts";
import { emitChange } from "../webhooks/events.ts";
import { pullIn } from "./lookup.ts";

const PATH = `${REPO}/pulls/{pull_number}/requested_reviewers`;
const Reviewers = z.object({
  reviewers: z.array(z.string()).default([]),
  team_reviewers: z.array(z.string()).default([]),
});

/** One name that cannot review fails the whole request. */
function reviewersIn(call: Call, pull: Pull): { users: Account[]; teams: string[] } {
  authorOr(call, pull.user, "triage");
  const { reviewers, team_reviewers: teams } = parse(Reviewers, call.body);
  const named = reviewers.map((login) => findAccount(call.hub, login));
  if (named.includes(pull.user)) throw new Refusal(422, "Review cannot be requested from pull request author.");
  const users = named.flatMap((user) => (user?.type === "User" && hasRole(user, "triage") ? [user] : []));
  if (users.length < named.length || teams.some((slug) => !call.hub.teams.has(slug))) {
    const cause = `One or more of the users or teams you specified is not a collaborator of the ${fullName(call.hub)} repository.`;
    throw new Refusal(422, `Reviews may only be requested from collaborators. ${cause}`);
  }
  return { users, teams };
}

function setRequested(call: Call, requested: boolean): object {
  const { hub } = call;
  const pull = pullIn(call);
  // This route looks its pull request up on a replica.
  if (!hub.lag.view(hub, call.caller).issues.some(({ number }) => number === pull.number)) {
    const message = `Could not resolve to a node with the global id of '${nodeId("PullRequest", pull.pullId)}'.`;
    throw new Refusal(422, "Validation Failed", [
      { resource: "PullRequest", code: "unprocessable", field: "data", message },
    ]);
  }
  const { users, teams } = reviewersIn(call, pull);
  const announce = (whom: object) => {
    const action = requested ? "review_requested" : "review_request_removed";
    recordEvent(hub, pull, action, actor(call), { review_requester: userJson(hub, actor(call)), ...whom });
    emitChange(hub, pull, action, actor(call), whom);
  };
  for (const user of users) {
    if (pull.requestedUsers.includes(user) === requested) continue;
    pull.requestedUsers = requested
      ? [...pull.requestedUsers, user]
      : pull.requestedUsers.filter((other) => other !== user);
    announce({ requested_reviewer: userJson(hub, user) });
  }
  for (const slug of teams) {
    if (pull.requestedTeams.includes(slug) === requested) continue;
    pull.requestedTeams = requested
      ? [...pull.requestedTeams, slug]
      : pull.requestedTeams.filter((other) => other !== slug);
    announce({ requested_team: teamJson(hub, slug) });
  }
  return simplePullJson(hub, pull);
}

export const reviewRequestRoutes = [
  route(`GET ${PATH}`, "pull_requests", (call) => {
    const { requestedUsers, requestedTeams } = pullIn(call);
    return ok({
      users: requestedUsers.map((user) => userJson(call.hub, user)),
      teams: requestedTeams.map((slug) => teamJson(call.hub, slug)),
    });
  }),
  route(`POST ${PATH}`, "pull_requests", (call) => created(setRequested(call, true))),
  route(`DELETE ${PATH}`, "pull_requests", (call) => ok(setRequested(call, false))),
];
