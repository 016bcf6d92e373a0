import { fullName, type Hub, REPOSITORY, sameName } from "../state.ts";
import { isTheRepository, type Reply } from "./route.ts";

const BY_ID = `/repositories/${REPOSITORY.id}`;

/** REST sends callers of a former name to the repository's id, and git to its new name. */
export function redirectFromOldName(hub: Hub, method: string, path: string): Reply | undefined {
  const [, api, owner = "", name = "", rest] = /^(\/repos)?\/([^/]+)\/([^/?]+?)(?:\.git)?([/?].*)?$/.exec(path) ?? [];
  if (!isTheRepository(hub, owner, name) || sameName(name, hub.names[0])) return undefined;
  const url = `${hub.origin}${api ? BY_ID : `/${fullName(hub)}.git`}${rest ?? ""}`;
  return {
    status: method === "GET" ? 301 : 307,
    headers: { location: url },
    body: { message: "Moved Permanently", url },
  };
}

/** The path that a request by the repository's id stands for. */
export function underName(hub: Hub, path: string): string {
  return path.replace(new RegExp(`^${BY_ID}(?=[/?]|$)`), `/repos/${fullName(hub)}`);
}
