import { moveRef } from "../actions/refs.ts";
import { compare } from "../git/commits.ts";
import { Refusal } from "../http/refusal.ts";
import { nodeId } from "../json/links.ts";
import { type Account, BOT, hasRole, REPOSITORY } from "../state.ts";
import { TypedError } from "./errors.ts";
import { demand, type View } from "./nodes.ts";

type RefUpdate = { name: string; beforeOid?: string; afterOid: string; force: boolean };

export type UpdateRefsInput = { repositoryId: string; refUpdates: RefUpdate[]; clientMutationId?: string };

/** Moves one existing ref. GitHub's mutation can also create, delete, and change several at once. */
export async function updateRefs(view: View, viewer: Account, input: UpdateRefsInput): Promise<object> {
  const { hub } = view;
  demand(view, "contents", "write");
  if (viewer !== BOT && !hasRole(viewer, "write")) throw new TypedError("FORBIDDEN", `${viewer.login} cannot push.`);
  if (input.repositoryId !== nodeId("Repository", REPOSITORY.id))
    throw new TypedError("NOT_FOUND", "No such repository.");
  const [update, another] = input.refUpdates;
  if (!update || another) throw new Error("The stand-in updates one ref at a time.");

  const { name, beforeOid, afterOid, force } = update;
  const current = hub.refs.get(name);
  if (!current || (beforeOid && beforeOid !== current)) throw new TypedError("UNPROCESSABLE", "The ref has moved.");
  if (!force && (await compare(hub.objects, current, afterOid)).behind > 0) {
    throw new TypedError("UNPROCESSABLE", "The update is not a fast-forward.");
  }
  await moveRef(hub, viewer, name, afterOid).catch((error) => {
    throw error instanceof Refusal ? new TypedError("UNPROCESSABLE", "The ref could not be updated.") : error;
  });
  return { clientMutationId: input.clientMutationId };
}
