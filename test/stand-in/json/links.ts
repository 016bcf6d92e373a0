import { fullName, type Hub, type Issue, isPull } from "../state.ts";

export const apiUrl = (hub: Hub, path = ""): string => `${hub.origin}/repos/${fullName(hub)}${path}`;
export const webUrl = (hub: Hub, path = ""): string => `${hub.origin}/${fullName(hub)}${path}`;
export const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

export function issueWebUrl(hub: Hub, issue: Issue, anchor = ""): string {
  return webUrl(hub, `/${isPull(issue) ? "pull" : "issues"}/${issue.number}${anchor}`);
}

/** The id that REST and GraphQL share. It is opaque, as GitHub's is. */
export function nodeId(type: string, id: number | string): string {
  return `${type.replace(/[a-z]/g, "")}_${Buffer.from(`${type}:${id}`).toString("base64url")}`;
}
