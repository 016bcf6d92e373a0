import { z } from "zod";
import { timestamp } from "../git/commits.ts";
import { paged } from "../http/paging.ts";
import { parse } from "../http/refusal.ts";
import { actor, type Call, created, ok, REPO, type Route, route } from "../http/route.ts";
import { REACTIONS, reactionJson } from "../json/issues.ts";
import type { Post, Scope } from "../state.ts";
import { commentIn, issueIn, reviewCommentIn } from "./lookup.ts";

const NewReaction = z.object({ content: z.enum(REACTIONS) });

function routesFor(subject: string, scope: Scope, postIn: (call: Call) => Post): Route[] {
  return [
    route(`GET ${REPO}/${subject}/reactions`, scope, (call) => {
      const reactions = postIn(call).reactions.filter(({ content }) => content === (call.query("content") ?? content));
      return paged(call, reactions, (reaction) => reactionJson(call.hub, reaction));
    }),
    route(`POST ${REPO}/${subject}/reactions`, scope, (call) => {
      const { reactions } = postIn(call);
      const user = actor(call);
      const { content } = parse(NewReaction, call.body);
      const earlier = reactions.find((reaction) => reaction.user === user && reaction.content === content);
      if (earlier) return ok(reactionJson(call.hub, earlier));
      const reaction = { id: call.hub.nextId(), user, content, createdAt: timestamp() };
      reactions.push(reaction);
      return created(reactionJson(call.hub, reaction));
    }),
  ];
}

export const reactionRoutes = [
  ...routesFor("issues/{issue_number}", "issues", issueIn),
  ...routesFor("issues/comments/{comment_id}", "issues", (call) => commentIn(call).comment),
  ...routesFor("pulls/comments/{comment_id}", "pull_requests", (call) => reviewCommentIn(call).comment),
];
